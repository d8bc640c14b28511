// Hands queued programs to threads, one of which is started with each program up to the limit.
#include "solver/cuda/compile_queue.hpp"

namespace whorl::cuda {

CompileQueue::~CompileQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::shared_future<Image> CompileQueue::add(const Program& program) {
  std::shared_future<Image>& image = images_[program];
  if (image.valid()) return image;

  if (std::ssize(threads_) < most_threads_) threads_.emplace_back([this] { work(); });
  const std::scoped_lock lock(mutex_);
  image = waiting_.emplace_back([this, program] { return compiler_(program); }).get_future();
  changed_.notify_one();
  return image;
}

void CompileQueue::work() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [&] { return is_closing_ || !waiting_.empty(); });
    if (is_closing_) return;
    std::packaged_task<Image()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace whorl::cuda
