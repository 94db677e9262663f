#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "io/formats/profiles.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

using Json = nlohmann::json;

// Takes the rows as the parser comes to them. A whole document would be ten times the text's size.
class JsonRows final : public Json::json_sax_t {
 public:
  JsonRows(StrategyRows& rows, TableOf kind) : rows_(rows), kind_(kind) {}

  bool null() override { return Value(""); }
  bool boolean(bool value) override { return Value(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Value(std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Value(std::to_string(value)); }
  bool number_float(double value, const std::string& /*text*/) override {
    return field_ == nullptr ? Value("") : Value(Json(value).dump());
  }
  bool string(std::string& value) override { return Value(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }  // Text has none.
  bool key(std::string& name) override {
    key_ = name;
    field_ = InRow() ? StrategyRow::FieldFor(name) : nullptr;
    if (field_ == &StrategyRow::count && kind_ != TableOf::kCounts) field_ = nullptr;
    // As with both "count" and "frequency". The order of an object's keys means nothing.
    if (field_ != nullptr && row_.*field_)
      throw InputError(
          fmt::format("{} means the same as an earlier key; remove one", Quoted(name)));
    return true;
  }
  bool start_object(size_t /*size*/) override { return Open(); }
  bool end_object() override {
    if (InRow()) {
      rows_.Add(std::exchange(row_, {}));
      ++added_;
    }
    return Close();
  }
  bool start_array(size_t /*size*/) override {
    if (AtList()) throw InputError("expected an object");
    if (depth_ == 0 || (depth_ == 1 && key_ == "rows")) {
      if (std::exchange(found_, true)) throw InputError("\"rows\" is given twice");
      list_depth_ = depth_ + 1;
    }
    return Open();
  }
  bool end_array() override {
    if (AtList()) list_depth_ = 0;
    return Close();
  }
  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    list_depth_ = 0;
    // The library's message has the line, after a tag in brackets.
    const std::string_view message = error.what();
    throw InputError(std::string(message.substr(message.find(' ') + 1, 300)));
  }

  bool found() const { return found_; }
  // Begins a message.
  std::string place() const { return list_depth_ > 0 ? fmt::format("row {}: ", added_ + 1) : ""; }

 private:
  bool AtList() const { return list_depth_ > 0 && depth_ == list_depth_; }
  bool InRow() const { return list_depth_ > 0 && depth_ == list_depth_ + 1; }

  bool Value(std::string_view text) {
    if (AtList()) throw InputError("expected an object");
    if (field_ != nullptr) row_.*std::exchange(field_, nullptr) = text;
    return true;
  }
  bool Open() {
    if (field_ != nullptr) throw InputError(fmt::format("expected text or a number as {}", key_));
    ++depth_;
    return true;
  }
  bool Close() {
    --depth_;
    return true;
  }

  StrategyRows& rows_;
  TableOf kind_;
  size_t depth_ = 0;
  size_t list_depth_ = 0;  // That of the rows, while they are being read.
  bool found_ = false;
  size_t added_ = 0;
  StrategyRow row_;
  std::string key_;
  StrategyRow::Field field_ = nullptr;  // That the next value is for.
};

}  // namespace

std::vector<ExactProfile> ReadJsonStrategies(const Source& source, const Game& game, TableOf kind) {
  StrategyRows rows(game, kind);
  JsonRows reader(rows, kind);
  try {
    Json::sax_parse(source.text(), &reader, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    if (!reader.found()) throw InputError("expected a list of rows, or an object with \"rows\"");
    return std::move(rows).Finish();
  } catch (const InputError& error) {
    source.Fail(0, reader.place() + error.what());
  }
}

}  // namespace nearnash::formats
