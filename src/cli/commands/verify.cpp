#include "cli/commands.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Verification result = verify(book, given.text("--head"));
  const auto entries = static_cast<std::uint64_t>(result.entries);
  const Findings& findings = result.findings;
  print_result(given.json(),
               Object()
                   .add_flag("ok", findings.count == 0)
                   .add("entries", entries)
                   .add("chain_head", result.chain_head)
                   .add("finding_count", findings.count)
                   .add("findings", findings.first),
               fmt::format("Verified {}: {}{}\nChain head: {}", counted(entries, "entry", "entries"),
                           findings.count == 0 ? "the book is sound." : counted(findings.count, "finding"),
                           findings.describe(), result.chain_head));
  return status_for(findings.count > 0);
}

}  // namespace

Command verify_command() {
  return {"verify", "Check the hash chain, and recompute balances, statements and swap", "--home book",
          Options{{"--head", "HASH", "A head from an earlier run, which must still be in the chain"}} + book_options(),
          run};
}

}  // namespace clearday::cli
