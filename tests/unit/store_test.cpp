#include <gtest/gtest.h>

#include "jobs/queue.h"
#include "store/schema.h"
#include "support.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 3> scripts = {
    "CREATE TABLE schema_versions (version BIGINT PRIMARY KEY); CREATE TABLE notes (a BIGINT)",
    "ALTER TABLE notes ADD COLUMN b BIGINT; UPDATE notes SET b = a + 1", "UPDATE notes SET b = 0; no such statement"};

void migrate_to(Database& database, std::size_t version) {
  Transaction transaction(database, Transaction::Mode::write);
  migrate(database, Migrations(scripts).first(version));
  transaction.commit();
}

TEST(Migrations, RunOnceEachAndWholeOrNotAtAll) {
  const testing::TemporaryFolder folder;
  Database database = Database::sqlite(folder.path() / "book.sqlite", Access::create);
  migrate_to(database, 1);
  database.execute("INSERT INTO notes VALUES (41)");
  migrate_to(database, 2);
  migrate_to(database, 2);
  EXPECT_THROW(migrate_to(database, 3), Error);
  EXPECT_EQ(database.integer("SELECT b FROM notes"), 42);
  EXPECT_EQ(schema_version(database, scripts), 2U);
  EXPECT_THROW(migrate_to(database, 1), Error);
}

TEST(Chain, ANewEmptyColumnLeavesOldRowsSound) {
  std::string before;
  std::string after;
  EXPECT_EQ(encode_row(before, 7, std::array<Value, 2>{"a", 1}),
            encode_row(after, 7, std::array<Value, 3>{"a", 1, {}}));
  EXPECT_EQ(before, after);
}

TEST(Queue, AWorkerWhoseLeaseWasTakenCommitsNothing) {
  const testing::TemporaryFolder folder;
  Instant now;
  Book::create({folder.path()}, {}, now);
  Book book({folder.path()}, Access::write, [&](const BookSettings&) { return now; });
  Change adding = book.change("add");
  enqueue(adding, {.kind = "work"});
  adding.commit();

  const Claims slow("slow", minute);
  const Claims quick("quick", minute);
  const Job job = slow.claim(book).value_or(Job{});
  now = now + (minute - nanosecond);
  EXPECT_FALSE(quick.claim(book));
  now = now + nanosecond;
  EXPECT_TRUE(quick.claim(book));

  book.guard_commits([&](Book& guarded) { slow.renew(guarded, job); });
  {
    Change change = book.change("work");
    write_setting(change, "done_by", "slow");
    EXPECT_THROW(change.commit(), Error);
  }
  EXPECT_FALSE(read_setting(book.database(), "done_by"));
}

}  // namespace
}  // namespace clearday
