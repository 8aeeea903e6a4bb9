// The base of the bank formats, each of which parses its file into entries with the same columns.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "formats/decoder.h"
#include "formats/tables/built_table.h"

namespace clearday {

struct BankEntry {
  std::uint64_t line = 0;
  std::string account;
  std::string currency;
  /// As it was booked. Positive is money in.
  Decimal amount;
  /// What the bank took out of it.
  std::optional<Decimal> fee;
  bool is_charge = false;
  Instant time;
  /// The payer's reference, and the bank's.
  std::string customer_reference;
  std::string bank_reference;
  std::string text;
};

class StatementTable : public BuiltTable {
 public:
  Controls controls() const final { return controls_; }
  std::uint64_t further_parts() const final { return further_parts_; }

  static std::unique_ptr<Decoder> into_decoder(std::unique_ptr<StatementTable> table, const DecodeRequest& request);

 protected:
  StatementTable(std::string name, const DecodeRequest& request);

  /// Each constructor ends with this.
  void start();

  /// `continues` says that it is a further part of the entry before it.
  void add(RowBlock& block, const BankEntry& entry, bool continues = false);

  /// A date stands for its start in the declared zone, or in UTC. Statements are compared with days to spare.
  Instant start_of(Date date) const { return zone_.first_instant_from({date, {}}); }

  Controls& findings() { return controls_; }

 private:
  Zone zone_;
  Controls controls_;
  std::uint64_t further_parts_ = 0;
  std::string cell_;
};

}  // namespace clearday
