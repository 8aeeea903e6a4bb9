#include "core/time_pattern.h"

#include <array>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 12> month_names = {"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};

class Matcher {
 public:
  explicit Matcher(std::string_view text) : text_(text) {}

  std::optional<WrittenTime> match(std::string_view pattern) {
    if (!follow(pattern) || (!has_clock_ && !text_.empty() && !any_clock())) return std::nullopt;
    skip_spaces();
    if (!text_.empty() && !time_.offset && !offset()) return std::nullopt;
    if (!text_.empty() || hours_ > 23 || minutes_ > 59 || seconds_ > 59) return std::nullopt;
    time_.since_midnight = hours_ * hour + minutes_ * minute + seconds_ * second + fraction_;
    return time_;
  }

 private:
  bool follow(std::string_view pattern) {
    while (!pattern.empty()) {
      const char next = pattern.front();
      if (pattern.starts_with(".%f") || pattern.starts_with(",%f")) {
        pattern.remove_prefix(3);  // %S has taken the fraction.
      } else if (next == '%' && pattern.size() > 1) {
        // With nothing between two numbers, only their widths tell them apart.
        const bool packed = pattern.size() > 2 && pattern[2] == '%';
        if (!directive(pattern[1], packed || after_packed_ ? 2 : 1)) return false;
        after_packed_ = packed;
        pattern.remove_prefix(2);
      } else {
        if (next == ' ') skip_spaces();
        if (next != ' ' && !take(next)) return false;
        pattern.remove_prefix(1);
      }
    }
    return true;
  }

  bool directive(char letter, std::size_t least_digits) {
    switch (letter) {
      case 'Y': return number(time_.date.year, 4, 4);
      case 'y': return short_year();
      case 'm': return number(time_.date.month, least_digits, 2);
      case 'd': return number(time_.date.day, least_digits, 2);
      case 'b':
      case 'B': return month_name();
      case 'H':
      case 'I': has_clock_ = true; return number(hours_, least_digits, 2);
      case 'M': return number(minutes_, 2, 2);
      case 'S': return seconds();
      case 'f': return fraction();
      case 'p': return half_of_day();
      case 'z': return offset();
      case 'F': return follow("%Y-%m-%d");
      case 'T': return follow("%H:%M:%S");
      default: return take(letter);
    }
  }

  bool any_clock() {
    if (!take('T')) {
      take(',');
      skip_spaces();
    }
    if (text_.empty() || !is_digit(text_.front())) return true;
    const bool packed = text_.size() >= 4 && is_digit(text_[1]) && is_digit(text_[2]);
    if (!follow(packed ? "%H%M%S" : "%H:%M") || (!packed && take(':') && !seconds())) return false;
    skip_spaces();
    return text_.size() < 2 || to_lower(text_[1]) != 'm' || to_lower(text_[0]) == 'g' || half_of_day();
  }

  bool take(char expected) {
    if (text_.empty() || to_lower(text_.front()) != to_lower(expected)) return false;
    text_.remove_prefix(1);
    return true;
  }

  void skip_spaces() {
    while (text_.starts_with(' ')) text_.remove_prefix(1);
  }

  bool number(int& value, std::size_t least_digits, std::size_t most_digits) {
    std::size_t digits = 0;
    for (value = 0; digits < std::min(most_digits, text_.size()) && is_digit(text_[digits]); ++digits) {
      value = (value * 10) + (text_[digits] - '0');
    }
    text_.remove_prefix(digits);
    return digits >= least_digits;
  }

  /// POSIX's rule: 69 to 99 are the 1900s.
  bool short_year() {
    if (!number(time_.date.year, 2, 2)) return false;
    time_.date.year += time_.date.year < 69 ? 2000 : 1900;
    return true;
  }

  bool month_name() {
    for (std::size_t i = 0; i < month_names.size(); ++i) {
      if (consume(text_, month_names[i]) || consume(text_, month_names[i].substr(0, 3))) {
        time_.date.month = static_cast<int>(i) + 1;
        return true;
      }
    }
    return false;
  }

  bool seconds() { return number(seconds_, 2, 2) && (!(take('.') || take(',')) || fraction()); }

  /// Digits past the ninth are dropped, which floors the time.
  bool fraction() {
    const std::size_t size_before = text_.size();
    for (std::int64_t unit_ns = second.ns / 10; !text_.empty() && is_digit(text_.front()); unit_ns /= 10) {
      fraction_.ns += unit_ns * (text_.front() - '0');
      text_.remove_prefix(1);
    }
    return text_.size() < size_before;
  }

  bool half_of_day() {
    const bool afternoon = consume(text_, "pm");
    if ((!afternoon && !consume(text_, "am")) || hours_ < 1 || hours_ > 12) return false;
    hours_ = (hours_ % 12) + (afternoon ? 12 : 0);
    return true;
  }

  bool offset() {
    time_.offset = Duration{};
    if (take('Z')) return true;
    const bool named = consume(text_, "UTC") || consume(text_, "GMT");
    const bool west = take('-');
    if (!west && !take('+')) return named;
    int hours = 0;
    int minutes = 0;
    if (!number(hours, named ? 1 : 2, 2)) return false;
    if ((take(':') || (!text_.empty() && is_digit(text_.front()))) && !number(minutes, 2, 2)) return false;
    time_.offset = (west ? -1 : 1) * (hours * hour + minutes * minute);
    return hours < 24 && minutes < 60;
  }

  std::string_view text_;
  WrittenTime time_;
  int hours_ = 0;
  int minutes_ = 0;
  int seconds_ = 0;
  Duration fraction_;
  bool has_clock_ = false;
  bool after_packed_ = false;
};

}  // namespace

std::optional<WrittenTime> match_time(std::string_view text, std::string_view pattern) {
  return Matcher(text).match(pattern);
}

}  // namespace clearday
