#include "core/queue/queue_errors.hpp"

#include <algorithm>

#include "core/runtime/errors.hpp"
#include "support/log.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

namespace {

std::uint64_t next_number() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

void log_unhandled(const std::vector<std::exception_ptr>& errors, std::string_view why) {
  for (const std::exception_ptr& error : errors) {
    sluice::log::error("an asynchronous error {}: {}", why, message_of(error));
  }
}

}  // namespace

queue_errors::queue_errors(std::shared_ptr<context_impl> context, async_handler handler,
                           std::shared_ptr<graph::ArenaGraph> graph)
    : context_(std::move(context)),
      handler_(std::move(handler)),
      graph_(std::move(graph)),
      number_(next_number()) {}

queue_errors::~queue_errors() { log_unhandled(take(), "came after its queue was destroyed"); }

queue_errors* queue_errors::of(const graph::Command& command) {
  return command.origin() ? static_cast<queue_errors*>(&command.origin()->mailbox()) : nullptr;
}

void queue_errors::post(const graph::FailureRef& failure, graph::Outcome outcome) {
  if (!failure->is_news_to(number_)) return;
  std::exception_ptr error = outcome == graph::Outcome::failed
                                 ? translate(failure->error(), context_)
                                 : std::make_exception_ptr(stopped_by(*failure, "a command was not run"));
  const std::lock_guard lock(mutex_);
  entries_.push_back({std::move(error), failure});
}

void queue_errors::post(const graph::Mishap& mishap) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({mishap.error, nullptr});
}

void queue_errors::report(std::exception_ptr error) {
  post(graph::Mishap{std::move(error)});
  if (closed_) deliver_quietly();
}

void queue_errors::close() {
  closed_ = true;
  deliver_quietly();
}

std::vector<std::exception_ptr> queue_errors::take() {
  std::vector<entry> taken;
  {
    const std::lock_guard lock(mutex_);
    taken.swap(entries_);
  }
  std::vector<std::exception_ptr> errors;
  for (entry& each : taken) {
    if (each.failure) each.failure->acknowledge();
    errors.push_back(std::move(each.error));
  }
  return errors;
}

void queue_errors::deliver() {
  std::vector<std::exception_ptr> errors = take();
  if (errors.empty()) return;
  if (handler()) return handler()(impl_access::make<exception_list>(std::move(errors)));
  log_unhandled(errors, "has no handler, so the program ends");
  std::terminate();
}

void queue_errors::deliver_quietly() {
  if (!handler()) return log_unhandled(take(), "was left in a queue that has no handler");
  try {
    deliver();
  } catch (...) {
    log_unhandled({std::current_exception()}, "was thrown by the handler of a queue being destroyed");
  }
}

void queue_errors::depends_on(Mailbox& other) {
  const std::weak_ptr<queue_errors> wanted = static_cast<queue_errors&>(other).weak_from_this();
  const auto same = [&](const auto& known) {
    return !known.owner_before(wanted) && !wanted.owner_before(known);
  };
  const std::lock_guard lock(mutex_);
  if (std::ranges::any_of(upstream_, same)) return;
  std::erase_if(upstream_, [](const auto& known) { return known.expired(); });
  upstream_.push_back(wanted);
}

void queue_errors::deliver_with_dependencies() {
  std::vector<std::shared_ptr<queue_errors>> found{shared_from_this()};
  for (std::size_t next = 0; next < found.size(); ++next) {
    std::unique_lock lock(found[next]->mutex_);
    const std::vector<std::weak_ptr<queue_errors>> upstream = found[next]->upstream_;
    lock.unlock();
    for (const auto& candidate : upstream) {
      auto alive = candidate.lock();
      if (alive && std::ranges::find(found, alive) == found.end()) found.push_back(std::move(alive));
    }
  }
  // Causes before their consequences.
  for (auto it = found.rbegin(); it != found.rend(); ++it) (*it)->deliver();
}

}  // namespace sycl::detail
