#include "journal_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace sluice::journal {
namespace {

void* map(int descriptor, std::uint64_t offset) {
  void* address =
      mmap(nullptr, chunk_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, static_cast<off_t>(offset));
  return address == MAP_FAILED ? nullptr : address;
}

/// A short write means that the next one would fail; that one says why.
bool write_all(int descriptor, const void* data, std::size_t size, std::uint64_t offset) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t written = pwrite(descriptor, static_cast<const char*>(data) + done, size - done,
                                   static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return true;
}

Header describe_process(const sluice_stream& stream) {
  using namespace std::chrono;
  Header header{};
  header.magic = magic;
  header.version = version;
  header.pid = getpid();
  header.rank = stream.rank;
  header.to_unix_time =
      nanoseconds(system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch()).count();
  std::snprintf(header.runtime_version.data(), header.runtime_version.size(), "%s", stream.version);
  std::snprintf(header.program.data(), header.program.size(), "%s", program_invocation_short_name);
  gethostname(header.host.data(), header.host.size() - 1);
  return header;
}

}  // namespace

File::File(const std::string& folder, std::uint64_t limit_bytes, const sluice_stream& stream)
    : limit_bytes_(limit_bytes) {
  std::string path = folder + "/process-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  const Header header = describe_process(stream);
  if (descriptor_ >= 0 && write_all(descriptor_, &header, sizeof header, 0)) {
    header_ = static_cast<Header*>(map(descriptor_, 0));
  }
  if (header_) {
    flock(descriptor_, LOCK_EX | LOCK_NB);
    return;
  }

  const int error = errno;
  if (descriptor_ >= 0) {
    close(descriptor_);
    unlink(path.c_str());
  }
  throw std::system_error(error, std::generic_category(), "cannot write in " + folder);
}

Chunk* File::map_new_chunk() {
  // Written first, so that a full disk is an error here and not a SIGBUS later.
  const auto empty = std::make_unique<Chunk>();
  empty->writer = writers_++;
  const std::uint64_t offset = append(*empty);
  if (offset == 0) return nullptr;
  auto* chunk = static_cast<Chunk*>(map(descriptor_, offset));
  if (!chunk) stop(Stop::write_failed, "cannot map the journal: " + std::generic_category().message(errno));
  return chunk;
}

bool File::append_copy(const Chunk& chunk) { return append(chunk) != 0; }

std::uint64_t File::append(const Chunk& chunk) {
  const std::uint64_t offset = size_.fetch_add(chunk_bytes);
  if (offset + chunk_bytes > limit_bytes_) {
    stop(Stop::limit_reached, "the journal has reached its --limit");
  } else if (!write_all(descriptor_, &chunk, chunk_bytes, offset)) {
    stop(Stop::write_failed, "cannot write the journal: " + std::generic_category().message(errno));
  } else {
    return offset;
  }
  return 0;
}

void File::stop(Stop why, const std::string& message) {
  if (!recording_.exchange(false)) return;
  header_->stop = why;
  std::fprintf(stderr, "sluice-trace: warning: %s; the program runs on untraced\n", message.c_str());
}

}  // namespace sluice::journal
