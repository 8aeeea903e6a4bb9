#include "streams/topics.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/window_options.h"
#include "streams/windows.h"

namespace clearday::cli {
namespace {

Options window_options() {
  Options options = windowing_options() + time_options() + aggregate_options();
  std::erase_if(options, [](const Option& option) {
    return option.name == "--zones" || std::ranges::contains(file_options(), option.name, &Option::name);
  });
  return options;
}

Options reading_options() {
  Options options = file_options();
  std::erase_if(options, [](const Option& option) {
    return !std::ranges::contains(std::array{"--zone", "--time-format"}, option.name);
  });
  return options;
}

Options column_option() {
  return {{"--column", "FIELD=NAME", "The messages' own name for a field, like from=payer", Option::Use::repeated}};
}

std::map<std::string, std::string> columns_from(const Invocation& given, TopicFeed feed) {
  const std::vector<std::string> fields = fields_of(feed);
  const std::vector<std::string_view> names(fields.begin(), fields.end());
  std::map<std::string, std::string> columns;
  for (const std::string& pair : given.all("--column")) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw Error(Code::bad_usage, "--column \"{}\" is not like from=payer", excerpt(pair));
    const std::string field = pair.substr(0, equals);
    columns[fields[parsed_or_refuse(parse_choice(field, names), "--column", excerpt(field))]] = pair.substr(equals + 1);
  }
  return columns;
}

Topic topic_from(const Invocation& given) {
  Topic topic{.name = given.value("topic"),
              .feed = parsed_or_refuse(parse_enum<TopicFeed>(given.value("--into"), topic_feed_names), "--into",
                                       excerpt(given.value("--into"))),
              .read = given.read_settings()};
  const auto refuse_if_any = [&](const Options& options) {
    for (const Option& option : options) {
      if (given.has(option.name))
        throw Error(Code::bad_usage, "{} does not go with --into {}", option.name, given.value("--into"));
    }
  };
  if (topic.feed != TopicFeed::windows) refuse_if_any(window_options());
  if (topic.feed != TopicFeed::records) refuse_if_any({{"--source"}});
  if (topic.feed == TopicFeed::records) {
    refuse_if_any(column_option() + reading_options());
    if (!given.has("--source"))
      throw Error(Code::bad_usage, "--into records needs --source, whose spec says how they are read");
    topic.source = given.value("--source");
  } else if (topic.feed == TopicFeed::windows) {
    refuse_if_any(column_option());
    const EventSpec spec = event_spec_from(given);
    if (given.has("--unit")) topic.read["time_format"] = spec.read.time.format;
    std::tie(topic.windowing, topic.time, topic.key, topic.sum, topic.zone_column) =
        std::tie(spec.windowing, spec.time, spec.key, spec.sum, spec.zone_column);
  } else {
    topic.columns = columns_from(given, topic.feed);
  }
  return topic;
}

Status add(const Invocation& given) {
  const Topic topic = topic_from(given);
  Book book = given.open_book(Access::write);
  const bool changed = add_topic(book, topic);
  print_result(
      given.json(), Object().add("topic", topic.name).add_flag("changed", changed),
      fmt::format("Workers with --kafka read {} into {}.", topic.name, name_among(topic.feed, topic_feed_names)));
  return Status::done;
}

Status remove(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::string& name = given.value("topic");
  const bool changed = remove_topic(book, name);
  print_result(given.json(), Object().add("topic", name).add_flag("changed", changed),
               fmt::format("{} is no longer read or waited for.", name));
  return Status::done;
}

Status list(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  List list({{"topic"}, {"into"}, {"source"}, {"complete_through"}, {"lag", ListColumn::Type::count}},
            List::style_for(given.json()));
  for (const Topic& topic : topics_of(book.database())) {
    const TopicProgress progress = progress_of(book.database(), topic.name);
    list.add({topic.name, name_among(topic.feed, topic_feed_names), topic.source,
              progress.complete_through != no_time ? to_string(progress.complete_through) : "",
              std::to_string(progress.lag)});
  }
  list.finish();
  return Status::done;
}

Status windows(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Topic topic = topic_named(book.database(), given.value("topic"));
  if (topic.feed != TopicFeed::windows) throw Error(Code::bad_usage, "{} is not read into windows", topic.name);
  const Instant complete = progress_of(book.database(), topic.name).complete_through;
  std::vector<ListColumn> columns = WindowWriter::columns(false);
  columns.push_back({"complete"});
  List list(columns, List::style_for(given.json()));
  const WindowWriter writer(WindowFormat::csv, !topic.sum.empty());
  const Interval starts{given.instant("--from").value_or(no_time),
                        given.instant("--to").value_or(Instant{std::numeric_limits<std::int64_t>::max()})};
  for_each_window(book.database(), topic, starts,
                  [&](Interval window, std::string_view key, const Aggregate& aggregate) {
                    TextRow cells = writer.cells(window, key, aggregate);
                    cells.emplace_back(window.end <= complete ? "yes" : "no");
                    list.add_texts(cells);
                  });
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> topics_commands() {
  const Options topic = Options{{"topic", "TOPIC", "The Kafka topic", Option::Use::required}};
  return {
      {"topics add", "Have workers read a Kafka topic into the book", "payments --into transfers",
       topic +
           Options{{"--into", "KIND", "transfers, position-events, records or windows", Option::Use::required},
                   {"--source", "NAME", "The source that its records are of"}} +
           column_option() + reading_options() + window_options() + book_options(),
       add},
      {"topics remove", "Stop reading a topic, and stop waiting for it", "payments", topic + book_options(), remove},
      {"topics list", "List the topics, and how far each is read", "--home book", book_options(), list},
      {"topics windows", "List the windows of a topic's events", "sales --from 2026-03-08T00:00:00Z",
       topic +
           Options{{"--from", "INSTANT", "Only those that start then or later"},
                   {"--to", "INSTANT", "Only those that start before then"}} +
           book_options(),
       windows}};
}

}  // namespace clearday::cli
