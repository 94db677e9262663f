#include "io/store/hdf5.h"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>

namespace nearnash::h5 {
namespace {

// Counters then never straddle a sector, so that a crash cannot tear one.
constexpr hsize_t kAlignment = 8;

// Held around every use of the library, which need not have been built to be thread-safe.
class Guard {
 public:
  // The process may have other users of the library, so its printing of errors is only put aside.
  Guard() : lock_(Mutex()) {
    H5Eget_auto2(H5E_DEFAULT, &print_, &print_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    errno = 0;
  }
  ~Guard() { H5Eset_auto2(H5E_DEFAULT, print_, print_data_); }

 private:
  static std::recursive_mutex& Mutex() {
    static std::recursive_mutex mutex;
    return mutex;
  }

  std::scoped_lock<std::recursive_mutex> lock_;
  H5E_auto2_t print_ = nullptr;
  void* print_data_ = nullptr;
};

// The system's reason if it has one, else the innermost entry of HDF5's error stack.
std::string Reason() {
  for (const int code : {ENOSPC, EDQUOT, EFBIG, EIO, EACCES, EROFS, EMFILE}) {
    if (errno == code) return std::generic_category().message(code);
  }
  std::string reason = "HDF5 failed";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) {
      *static_cast<std::string*>(text) =
          error->min_num == H5E_TRUNCATED ? "the file is truncated" : error->desc;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  return reason;
}

template <class Status>
Status Check(Status status) {
  if (status < 0) throw Error(Reason());
  return status;
}

// Owns an identifier of any kind.
class Id {
 public:
  explicit Id(hid_t id) : id_(Check(id)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Id StringType(size_t size, H5T_cset_t encoding, H5T_str_t padding) {
  Id type(H5Tcopy(H5T_C_S1));
  Check(H5Tset_size(type, size));
  Check(H5Tset_cset(type, encoding));
  Check(H5Tset_strpad(type, padding));
  return type;
}

Id NativeType(Type type) {
  switch (type) {
    case Type::kU8:
      return Id(H5Tcopy(H5T_NATIVE_UINT8));
    case Type::kI32:
      return Id(H5Tcopy(H5T_NATIVE_INT32));
    case Type::kI64:
      return Id(H5Tcopy(H5T_NATIVE_INT64));
    case Type::kU64:
      return Id(H5Tcopy(H5T_NATIVE_UINT64));
    case Type::kDouble:
      return Id(H5Tcopy(H5T_NATIVE_DOUBLE));
    case Type::kChar:
      return StringType(1, H5T_CSET_ASCII, H5T_STR_NULLPAD);
    case Type::kShortName:
      return StringType(sizeof(ShortName), H5T_CSET_ASCII, H5T_STR_NULLPAD);
    case Type::kString:
      break;
  }
  return StringType(H5T_VARIABLE, H5T_CSET_UTF8, H5T_STR_NULLTERM);
}

Id Space(const Shape& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Id(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

// `count` entries of a dataset's first axis: as they lie in memory, and among the others.
std::pair<Id, Id> Slab(Shape shape, uint64_t first, uint64_t count) {
  Id selection = Space(shape);
  shape[0] = count;
  const std::vector<hsize_t> counts(shape.begin(), shape.end());
  std::vector<hsize_t> start(shape.size(), 0);
  start[0] = first;
  Check(H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr, counts.data(),
                            nullptr));
  return {Space(shape), std::move(selection)};
}

Id Untimed(hid_t property_class) {
  Id properties(H5Pcreate(property_class));
  Check(H5Pset_obj_track_times(properties, false));
  return properties;
}

// The instances' names pass through the cache once, in order, and take four times their size there.
void LimitCache(hid_t access) {
  constexpr size_t kCacheBytes = 256 << 10;
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  Check(H5Pget_mdc_config(access, &cache));
  cache.initial_size = cache.min_size = cache.max_size = kCacheBytes;
  Check(H5Pset_mdc_config(access, &cache));
}

// To convert even one value, HDF5 would by default clear two buffers of a megabyte.
Id Transfer(size_t values) {
  constexpr size_t kBytesByValue = 64;  // More than any type here takes.
  constexpr size_t kMostAtOnce = 1024;
  Id properties(H5Pcreate(H5P_DATASET_XFER));
  Check(H5Pset_buffer(properties, kBytesByValue * std::min(values, kMostAtOnce), nullptr, nullptr));
  return properties;
}

// HDF5 takes and gives strings as arrays of C strings. These two convert around a call.
template <class Write>
void WriteValues(Type type, const void* values, size_t size, Write write) {
  std::vector<const char*> pointers;
  if (type == Type::kString) {
    for (const auto& text : std::span(static_cast<const std::string*>(values), size)) {
      pointers.push_back(text.c_str());
    }
    values = pointers.data();
  }
  Check(write(NativeType(type), values));
}

template <class Read>
void ReadValues(Type type, void* values, size_t size, Read read) {
  std::vector<char*> pointers(type == Type::kString ? size : 0);
  Check(read(NativeType(type), type == Type::kString ? pointers.data() : values));
  for (size_t i = 0; i < pointers.size(); ++i) {
    if (pointers[i] != nullptr) static_cast<std::string*>(values)[i] = pointers[i];
    H5free_memory(pointers[i]);
  }
}

}  // namespace

void SkipCleanupAtExit() { H5dont_atexit(); }

uint64_t Bytes(Type type, const Shape& shape) {
  const Guard guard;
  uint64_t bytes = H5Tget_size(NativeType(type));
  for (const uint64_t size : shape) bytes *= size;
  return bytes;
}

bool IsHdf5(const std::filesystem::path& path) {
  const Guard guard;
  return H5Fis_hdf5(path.c_str()) > 0;
}

File::File(const std::filesystem::path& path, Mode mode) {
  const Guard guard;
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  // A reader must neither wait for the writer nor see values from a cache.
  Check(H5Pset_file_locking(access, false, true));
  Check(H5Pset_sieve_buf_size(access, 0));
  LimitCache(access);
  if (mode == Mode::kRead) {
    // HDF5 shares a file between opens with one driver, and refuses if their settings differ, as
    // h5py's do in the same process. With no flags, the log driver is the plain one by another
    // name.
    Check(H5Pset_fapl_log(access, nullptr, 0, 0));
    id_ = Check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    return;
  }
  // From 1.8, HDF5's own structures have checksums.
  Check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  Check(H5Pset_alignment(access, 1, kAlignment));
  id_ = Check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, Untimed(H5P_FILE_CREATE), access));
}

File::~File() {
  const Guard guard;
  CloseDatasets();
  if (id_ >= 0) H5Fclose(id_);
}

void File::Close() {
  const Guard guard;
  CloseDatasets();
  Check(H5Fclose(std::exchange(id_, H5I_INVALID_HID)));
}

void File::CloseDatasets() {
  for (const auto& [name, dataset] : opened_) H5Dclose(dataset.id);
  opened_.clear();
}

void File::AddGroup(const std::string& name) {
  const Guard guard;
  const Id group(
      H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, Untimed(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Extent File::Reserve(const std::string& name, Type type, const Shape& shape) {
  const Guard guard;
  const Id creation = Untimed(H5P_DATASET_CREATE);
  Check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  if (type != Type::kString) Check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const Id dataset(H5Dcreate2(id_, name.c_str(), NativeType(type), Space(shape), H5P_DEFAULT,
                              creation, H5P_DEFAULT));
  Check(H5Iinc_ref(dataset));
  opened_[name] = {dataset, shape};
  return {H5Dget_offset(dataset), H5Dget_storage_size(dataset)};
}

void File::WriteSlab(const std::string& name, Type type, uint64_t first, uint64_t count,
                     const void* values, size_t size) {
  const Guard guard;
  const Opened& dataset = Open(name);
  const auto slab = Slab(dataset.shape, first, count);
  WriteValues(type, values, size, [&](hid_t native, const void* data) {
    return Check(H5Dwrite(dataset.id, native, slab.first, slab.second, Transfer(size), data));
  });
}

void File::WriteAttribute(const std::string& object, const std::string& name, Type type,
                          const void* value) {
  const Guard guard;
  const Id attribute(H5Acreate_by_name(id_, object.c_str(), name.c_str(), NativeType(type),
                                       Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT,
                                       H5P_DEFAULT));
  WriteValues(type, value, 1,
              [&](hid_t native, const void* data) { return H5Awrite(attribute, native, data); });
}

void File::MakeAxis(const std::string& name, const std::string& title) {
  const Guard guard;
  Check(H5DSset_scale(Open(name).id, title.c_str()));
}

void File::AttachAxes(const std::string& name, std::span<const std::string> axes) {
  const Guard guard;
  for (unsigned axis = 0; axis < axes.size(); ++axis) {
    Check(H5DSattach_scale(Open(name).id, Open(axes[axis]).id, axis));
  }
}

const File::Opened& File::Open(const std::string& name) const {
  if (const auto found = opened_.find(name); found != opened_.end()) return found->second;
  const Id dataset(H5Dopen2(id_, name.c_str(), H5P_DEFAULT));
  const Id space(H5Dget_space(dataset));
  std::vector<hsize_t> sizes(Check(H5Sget_simple_extent_ndims(space)));
  if (sizes.empty()) throw Error("'" + name + "' is not an array");
  Check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  Check(H5Iinc_ref(dataset));
  return opened_[name] = {dataset, {sizes.begin(), sizes.end()}};
}

Shape File::ShapeOf(const std::string& name) const {
  const Guard guard;
  return Open(name).shape;
}

std::optional<Extent> File::ExtentOf(const std::string& name, Type type) const {
  const Guard guard;
  const hid_t dataset = Open(name).id;
  if (H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset))) == 0) return Extent{};
  const haddr_t offset = H5Dget_offset(dataset);
  if (offset == HADDR_UNDEF || offset % kAlignment != 0 ||
      H5Tequal(Id(H5Dget_type(dataset)), NativeType(type)) <= 0) {
    return std::nullopt;
  }
  return Extent{offset, H5Dget_storage_size(dataset)};
}

void File::ReadSlab(const std::string& name, Type type, uint64_t first, uint64_t count,
                    void* values, size_t size) const {
  const Guard guard;
  const Opened& dataset = Open(name);
  const auto slab = Slab(dataset.shape, first, count);
  ReadValues(type, values, size, [&](hid_t native, void* data) {
    return Check(H5Dread(dataset.id, native, slab.first, slab.second, Transfer(size), data));
  });
}

bool File::HasAttribute(const std::string& name) const {
  const Guard guard;
  return Check(H5Aexists(id_, name.c_str())) > 0;
}

void File::ReadAttribute(const std::string& name, Type type, void* value) const {
  const Guard guard;
  const Id attribute(H5Aopen(id_, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1) {
    throw Error("'" + name + "' is not a single value");
  }
  ReadValues(type, value, 1,
             [&](hid_t native, void* data) { return H5Aread(attribute, native, data); });
}

}  // namespace nearnash::h5
