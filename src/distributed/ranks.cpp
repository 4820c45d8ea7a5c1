#include "distributed/ranks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "support/shared_pages.hpp"

namespace tilefft::distributed {
namespace {

/// Errors travel as a place in this list, whose classes come before their bases, and a text.
template <class... Errors>
struct ErrorKinds {
  static std::string encode(const std::exception& error) {
    const std::array matches{(dynamic_cast<const Errors*>(&error) != nullptr)..., true};
    const auto place = std::ranges::find(matches, true) - matches.begin();
    return static_cast<char>('a' + place) + std::string(error.what());
  }

  [[noreturn]] static void raise(char code, const std::string& message) {
    char place = 'a';
    ((place++ == code ? throw Errors(message) : void()), ...);
    throw Error(message);
  }
};
using Travelling = ErrorKinds<NotSymmetric, BufferTooSmall, SlabMismatch, InvalidArgument,
                              Unsupported, DeviceError, OutOfMemory>;

std::string encoded(const std::exception_ptr& failure) try {
  if (failure) std::rethrow_exception(failure);
  return {};
} catch (const std::bad_alloc&) {
  return Travelling::encode(OutOfMemory("out of memory on the CPU. Free some, or use more ranks."));
} catch (const std::exception& error) {
  return Travelling::encode(error);
}

/// FNV-1a, halved so that it can be negated.
std::int64_t hash_of(const Facts& facts) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const Fact& fact : facts) {
    for (const char letter : fact.value + '\n')
      hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return static_cast<std::int64_t>(hash >> 1);
}

}  // namespace

Ranks::Ranks(std::shared_ptr<Transport> transport, const GroupOptions& options)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {
  const std::string own =
      options.direct ? fmt::format("{} {}", node_name(), options.partition) : std::to_string(rank_);
  std::map<std::string, int> numbers;
  for (const std::string& name : gather_texts(own))
    nodes_.push_back(numbers.emplace(name, numbers.size()).first->second);
  node_count_ = static_cast<int>(numbers.size());
}

bool Ranks::has_neighbours() const { return std::ranges::count(nodes_, nodes_[rank_]) > 1; }

void Ranks::agree(const Outcome& outcome, const Facts& facts) const {
  if (size_ == 1) {
    if (outcome.failure()) throw_first(outcome.failure());
    return;
  }
  const std::int64_t hash = hash_of(facts);
  std::array<std::int64_t, 3> most{outcome.failure() ? 1 : 0, hash, -hash};
  transport_->maximum(most);
  if (most[0] != 0) throw_first(outcome.failure());
  if (most[1] != -most[2]) throw_difference(facts);
}

void Ranks::throw_first(const std::exception_ptr& failure) const {
  const std::vector<std::string> errors = gather_texts(encoded(failure));
  const auto first = std::ranges::find_if_not(errors, &std::string::empty);
  const std::string message = first->substr(1);
  Travelling::raise(first->front(),
                    std::ranges::count(errors, *first) == size_
                        ? message
                        : fmt::format("on rank {}, {}", first - errors.begin(), message));
}

void Ranks::throw_difference(const Facts& facts) const {
  for (std::size_t i = 0;; ++i) {
    const Fact own = i < facts.size() ? facts[i] : Fact{"call", "another"};
    const std::vector<std::string> values = gather_texts(own.value);
    const auto other =
        std::ranges::find_if(values, [&](const auto& value) { return value != values[0]; });
    if (other == values.end()) continue;
    const std::string name = gather_texts(own.name)[0];
    const std::string message =
        fmt::format("{}: rank 0 has {}, but rank {} has {}. It must be the same on every rank.",
                    name, values[0], other - values.begin(), *other);
    if (name == place_in_heap) throw NotSymmetric(message);
    throw InvalidArgument(message);
  }
}

std::int64_t Ranks::maximum(std::int64_t value) const {
  transport_->maximum({&value, 1});
  return value;
}

std::vector<std::string> Ranks::gather_texts(std::string own) const {
  const std::size_t room = maximum(std::ssize(own)) + 1;
  own.resize(room);
  std::string all(room * size_, '\0');
  transport_->all_gather(own.data(), all.data(), static_cast<int>(room));
  std::vector<std::string> texts;
  texts.reserve(size_);
  for (int rank = 0; rank < size_; ++rank) texts.emplace_back(all.c_str() + rank * room);
  return texts;
}

}  // namespace tilefft::distributed
