// This file implements Communicator with MPI calls, and checks the return code of each.
#include "core/communicator.hpp"

#include <array>

#include "core/handle.hpp"

namespace whorl {
namespace {

void free_type(MPI_Datatype type) { MPI_Type_free(&type); }

template <class T>
void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks) {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type,
                          operation, ranks),
            "MPI_Allreduce");
}

bool& abandoned() {
  static bool any = false;
  return any;
}

/// A non-blocking message in progress. A Request is destroyed unfinished only when an error unwinds
/// the stack, which frees the message's buffer too, so the destructor records that.
class Request {
 public:
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() { abandoned() = abandoned() || handle_ != MPI_REQUEST_NULL; }

  MPI_Request* handle() { return &handle_; }

  bool is_done() {
    int done = 0;
    check_mpi(MPI_Test(&handle_, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }

 private:
  MPI_Request handle_ = MPI_REQUEST_NULL;
};

/// Describes parts of one array to MPI as a single message. The description may be destroyed as
/// soon as the send or receive has started.
struct Message {
  std::byte* start;
  int count;
  MPI_Datatype type = MPI_BYTE;
  Handle<MPI_Datatype, free_type> owner;

  explicit Message(std::span<const std::span<std::byte>> parts)
      : start(parts.front().data()), count(static_cast<int>(parts.front().size())) {
    if (parts.size() == 1) return;
    std::vector<int> sizes;
    std::vector<MPI_Aint> offsets;
    for (const std::span<std::byte> part : parts) {
      sizes.push_back(static_cast<int>(part.size()));
      offsets.push_back(part.data() - start);
    }
    check_mpi(MPI_Type_create_hindexed(static_cast<int>(parts.size()), sizes.data(), offsets.data(),
                                       MPI_BYTE, &type),
              "MPI_Type_create_hindexed");
    owner = Handle<MPI_Datatype, free_type>(type);
    check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
    count = 1;
  }
};

std::optional<Error> error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& exception) {
    if (has_abandoned_messages()) throw;
    return as_error(exception);
  }
  return std::nullopt;
}

}  // namespace

bool has_abandoned_messages() { return abandoned(); }

void check_mpi(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Failure("{} failed: {}", call, text.data());
}

Communicator::Communicator(MPI_Comm handle, bool owned)
    : handle_(new MPI_Comm(handle), [owned](MPI_Comm* held) {
        if (owned) MPI_Comm_free(held);
        delete held;
      }) {
  check_mpi(MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(handle, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(handle, &size_), "MPI_Comm_size");
}

Communicator Communicator::world() { return {MPI_COMM_WORLD, false}; }

Communicator Communicator::self() { return {MPI_COMM_SELF, false}; }

Communicator Communicator::duplicate(MPI_Comm ranks) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(ranks, &copy), "MPI_Comm_dup");
  return {copy, true};
}

std::string Communicator::whereabouts() const {
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  const bool is_known = MPI_Get_processor_name(host.data(), &length) == MPI_SUCCESS;
  return fmt::format("rank {} on {}", rank_, is_known ? host.data() : "an unknown node");
}

Communicator Communicator::split(int group) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(handle(), group, rank_, &part), "MPI_Comm_split");
  return {part, true};
}

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  return {part, true};
}

void Communicator::barrier() const { check_mpi(MPI_Barrier(handle()), "MPI_Barrier"); }

void Communicator::sum(std::span<double> values) const {
  reduce(values, MPI_DOUBLE, MPI_SUM, handle());
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

Hash Communicator::sum(Hash value) const {
  reduce<Hash>({&value, 1}, MPI_UNSIGNED_LONG_LONG, MPI_SUM, handle());
  return value;
}

void Communicator::max(std::span<double> values) const {
  reduce(values, MPI_DOUBLE, MPI_MAX, handle());
}

double Communicator::max(double value) const {
  max({&value, 1});
  return value;
}

bool Communicator::any(bool value) const { return max(value ? 1.0 : 0.0) > 0; }

void Communicator::broadcast(std::span<double> values) const {
  check_mpi(MPI_Bcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, 0, handle()),
            "MPI_Bcast");
}

std::string Communicator::first_text(std::string text) const {
  int sender = text.empty() ? size_ : rank_;
  reduce<int>({&sender, 1}, MPI_INT, MPI_MIN, handle());
  if (sender == size_) return {};

  int length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, sender, handle()), "MPI_Bcast");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, sender, handle()), "MPI_Bcast");
  return text;
}

void Communicator::all_to_all(const void* from, const Parts& sent, void* to, const Parts& received,
                              std::size_t row_bytes) const {
  MPI_Datatype row = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(row_bytes), MPI_BYTE, &row),
            "MPI_Type_contiguous");
  check_mpi(MPI_Type_commit(&row), "MPI_Type_commit");
  const Handle<MPI_Datatype, free_type> owner(row);
  check_mpi(MPI_Alltoallv(from, sent.counts.data(), sent.offsets.data(), row, to,
                          received.counts.data(), received.offsets.data(), row, handle()),
            "MPI_Alltoallv");
}

Signal Communicator::send(std::span<const std::span<std::byte>> parts, int to) const {
  const Message message(parts);
  const auto request = std::make_shared<Request>();
  check_mpi(
      MPI_Isend(message.start, message.count, message.type, to, 0, handle(), request->handle()),
      "MPI_Isend");
  return [request] { return request->is_done(); };
}

Signal Communicator::receive(std::span<const std::span<std::byte>> parts, int from) const {
  const Message message(parts);
  const auto request = std::make_shared<Request>();
  check_mpi(
      MPI_Irecv(message.start, message.count, message.type, from, 0, handle(), request->handle()),
      "MPI_Irecv");
  return [request] { return request->is_done(); };
}

void Communicator::together(const std::function<void()>& action) const {
  std::optional<Error> error = error_of(action);
  const double failed = sum(error ? 1.0 : 0.0);
  if (failed == 0) return;
  if (error && error->status() == Exit::failure && failed < size_) {
    error = Failure("{} ({})", error->what(), whereabouts());
  }
  spread(error);
}

void Communicator::on_root(const std::function<void()>& action) const {
  spread(is_root() ? error_of(action) : std::nullopt);
}

void Communicator::spread(const std::optional<Error>& error) const {
  // The report is the exit status as one character, followed by the message.
  const std::string report =
      first_text(error ? static_cast<char>(error->status()) + std::string(error->what()) : "");
  if (!report.empty()) throw Error(static_cast<Exit>(report.front()), report.substr(1));
}

}  // namespace whorl
