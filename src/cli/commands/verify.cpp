#include "cli/commands.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(given.has("--propose") || given.caller() != nullptr ? Access::write : Access::read);
  const Verification result = verify(book, given.text("--head"));
  if (given.caller() != nullptr && !given.has("--head")) record_verification(book, result);
  const auto entries = static_cast<std::uint64_t>(result.entries);
  const Findings& findings = result.findings;
  Object object = Object()
                      .add_flag("ok", findings.count == 0)
                      .add("entries", entries)
                      .add("chain_head", result.chain_head)
                      .add("finding_count", findings.count)
                      .add("findings", findings.first);
  std::string text = fmt::format("Verified {}: {}{}\nChain head: {}", counted(entries, "entry", "entries"),
                                 findings.count == 0 ? "the book is sound." : counted(findings.count, "finding"),
                                 findings.describe(), result.chain_head);
  if (given.has("--propose")) {
    const std::vector<std::string> ids = propose_fixes(book, result);
    object.add("proposed", ids);
    for (const std::string& id : ids) text += "\nProposed " + id;
  }
  print_result(given.json(), object, text);
  return status_for(findings.count > 0);
}

}  // namespace

Command verify_command() {
  return {"verify", "Check the hash chain, and recompute balances, statements, swap and breaks", "--home book",
          Options{{"--head", "HASH", "A head from an earlier run, which must still be in the chain"},
                  {"--propose", "", "Propose a correction for each finding that has a known one", Option::Use::flag}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
