// The little of HDF5 that results files need. Objects are named by their path in the file.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace nearnash::h5 {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Shape = std::vector<uint64_t>;
// A string of fixed length, padded with zeros. Unlike std::string it can be overwritten in place.
using ShortName = std::array<char, 16>;

enum class Type { kU8, kI32, kI64, kU64, kDouble, kChar, kShortName, kString };

template <class T>
consteval Type TypeOf() {
  if (std::is_same_v<T, uint8_t>) return Type::kU8;
  if (std::is_same_v<T, int32_t>) return Type::kI32;
  if (std::is_same_v<T, int64_t>) return Type::kI64;
  if (std::is_same_v<T, uint64_t>) return Type::kU64;
  if (std::is_same_v<T, double>) return Type::kDouble;
  if (std::is_same_v<T, char>) return Type::kChar;
  if (std::is_same_v<T, ShortName>) return Type::kShortName;
  if (std::is_same_v<T, std::string>) return Type::kString;
  throw std::logic_error("no HDF5 type");
}

// Where a dataset's values lie in the file.
struct Extent {
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

uint64_t Bytes(Type type, const Shape& shape);

// For a program that has HDF5 to itself, before any other use. HDF5's handler at exit crashes on a
// file that could not be closed, as on a failing disk; but it also closes others' files for them.
void SkipCleanupAtExit();

// Whether the file has HDF5's signature.
bool IsHdf5(const std::filesystem::path& path);

// Every method throws Error, and may be called from any thread.
class File {
 public:
  enum class Mode { kRead, kCreate };

  File(const std::filesystem::path& path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // Unlike the destructor, reports a failure to write.
  void Close();

  void AddGroup(const std::string& name);
  // Sets contiguous space aside for a dataset and writes nothing in it.
  Extent Reserve(const std::string& name, Type type, const Shape& shape);
  template <class T>
  void Add(const std::string& name, const std::vector<T>& values, Shape shape = {}) {
    if (shape.empty()) shape = {values.size()};
    Reserve(name, TypeOf<T>(), shape);
    Write(name, 0, shape[0], values);
  }
  // `count` entries of the first axis, whole.
  template <class T>
  void Write(const std::string& name, uint64_t first, uint64_t count,
             const std::vector<T>& values) {
    if (!values.empty()) WriteSlab(name, TypeOf<T>(), first, count, values.data(), values.size());
  }
  template <class T>
  void SetAttribute(const std::string& object, const std::string& name, const T& value) {
    WriteAttribute(object, name, TypeOf<T>(), &value);
  }
  // Makes a dataset a dimension scale, which then labels other datasets' axes.
  void MakeAxis(const std::string& name, const std::string& title);
  void AttachAxes(const std::string& name, std::span<const std::string> axes);

  Shape ShapeOf(const std::string& name) const;
  // Nothing if the values cannot be overwritten in place as `type`, as after compression.
  std::optional<Extent> ExtentOf(const std::string& name, Type type) const;
  // `count` entries of the first axis, whole.
  template <class T>
  std::vector<T> Read(const std::string& name, uint64_t first, uint64_t count) const {
    const Shape shape = ShapeOf(name);
    uint64_t size = count;
    for (size_t axis = 1; axis < shape.size(); ++axis) size *= shape[axis];
    std::vector<T> values(size);
    if (size > 0) ReadSlab(name, TypeOf<T>(), first, count, values.data(), size);
    return values;
  }
  template <class T>
  std::vector<T> Read(const std::string& name) const {
    return Read<T>(name, 0, ShapeOf(name)[0]);
  }
  // Of the root group.
  bool HasAttribute(const std::string& name) const;
  template <class T>
  T Attribute(const std::string& name) const {
    T value{};
    ReadAttribute(name, TypeOf<T>(), &value);
    return value;
  }

 private:
  // Opening a dataset takes longer than reading or writing a little of it, so each stays open.
  struct Opened {
    int64_t id;
    Shape shape;
  };
  const Opened& Open(const std::string& name) const;
  void CloseDatasets();

  void WriteSlab(const std::string& name, Type type, uint64_t first, uint64_t count,
                 const void* values, size_t size);
  void WriteAttribute(const std::string& object, const std::string& name, Type type,
                      const void* value);
  void ReadSlab(const std::string& name, Type type, uint64_t first, uint64_t count, void* values,
                size_t size) const;
  void ReadAttribute(const std::string& name, Type type, void* value) const;

  int64_t id_ = -1;
  mutable std::map<std::string, Opened> opened_;
};

}  // namespace nearnash::h5
