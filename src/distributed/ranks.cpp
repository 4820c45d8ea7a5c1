#include "distributed/ranks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "support/shared_pages.hpp"

namespace tilefft::distributed {
namespace {

/// An error's kind is its place in this list, whose classes come before their bases.
template <class... Errors>
struct ErrorKinds {
  static RankError encode(const std::exception& error) {
    const std::array matches{(dynamic_cast<const Errors*>(&error) != nullptr)..., true};
    return {static_cast<int>(std::ranges::find(matches, true) - matches.begin()), error.what()};
  }

  [[noreturn]] static void raise(const RankError& error) {
    int place = 0;
    ((place++ == error.kind ? throw Errors(error.message) : void()), ...);
    throw Error(error.message);
  }
};
using Travelling = ErrorKinds<NotSymmetric, BufferTooSmall, SlabMismatch, InvalidArgument,
                              Unsupported, DeviceError, OutOfMemory>;

std::optional<RankError> encoded(const std::exception_ptr& failure) try {
  if (failure) std::rethrow_exception(failure);
  return {};
} catch (const std::bad_alloc&) {
  return Travelling::encode(OutOfMemory("out of memory on the CPU. Free some, or use more ranks."));
} catch (const std::exception& error) {
  return Travelling::encode(error);
}

std::vector<std::string> texts_of_all(Transport& transport, std::string own) {
  std::int64_t room = std::ssize(own) + 1;
  transport.maximum({&room, 1});
  own.resize(room);
  std::string all(room * transport.size(), '\0');
  transport.all_gather(own.data(), all.data(), static_cast<int>(room));
  std::vector<std::string> texts(transport.size());
  for (int rank = 0; rank < transport.size(); ++rank) texts[rank] = all.c_str() + rank * room;
  return texts;
}

RankError first_error(Transport& transport, const std::optional<RankError>& own) {
  const std::vector<std::string> errors =
      texts_of_all(transport, own ? fmt::format("{} {}", own->kind, own->message) : "");
  const auto first = std::ranges::find_if_not(errors, &std::string::empty);
  const std::string message = first->substr(first->find(' ') + 1);
  return {std::stoi(*first), std::ranges::count(errors, *first) == transport.size()
                                 ? message
                                 : fmt::format("on rank {}, {}", first - errors.begin(), message)};
}

[[noreturn]] void throw_difference(Transport& transport, const Facts& facts) {
  for (std::size_t i = 0;; ++i) {
    const Fact own = i < facts.size() ? facts[i] : Fact{"call", "another"};
    const std::vector<std::string> values = texts_of_all(transport, own.value);
    const auto other =
        std::ranges::find_if(values, [&](const auto& value) { return value != values[0]; });
    if (other == values.end()) continue;
    const std::string name = texts_of_all(transport, own.name)[0];
    const std::string message =
        fmt::format("{}: rank 0 has {}, but rank {} has {}. It must be the same on every rank.",
                    name, values[0], other - values.begin(), *other);
    if (name == place_in_heap) throw NotSymmetric(message);
    throw InvalidArgument(message);
  }
}

}  // namespace

std::optional<RankError> agree(Transport& transport, const std::optional<RankError>& own,
                               const Facts& facts) {
  if (transport.size() == 1) return own;
  std::string values;
  for (const Fact& fact : facts) values += fact.value + '\n';
  // Halved so that it can be negated: one maximum then gives the least too.
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>{}(values) >> 1);
  std::array<std::int64_t, 3> most{own ? 1 : 0, hash, -hash};
  transport.maximum(most);
  if (most[0] != 0) return first_error(transport, own);
  if (most[1] != -most[2]) throw_difference(transport, facts);
  return {};
}

Ranks::Ranks(std::shared_ptr<Transport> transport, const GroupOptions& options)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      size_(transport_->size()),
      cuda_aware_(options.cuda_aware) {
  const std::string own =
      options.direct ? fmt::format("{} {}", node_name(), options.partition) : std::to_string(rank_);
  std::map<std::string, int> numbers;
  for (const std::string& name : gather_texts(own))
    nodes_.push_back(numbers.emplace(name, numbers.size()).first->second);
  node_count_ = static_cast<int>(numbers.size());
}

bool Ranks::has_neighbours() const { return std::ranges::count(nodes_, nodes_[rank_]) > 1; }

void Ranks::agree(const Outcome& outcome, const Facts& facts) const {
  if (const auto error = distributed::agree(*transport_, encoded(outcome.failure()), facts))
    Travelling::raise(*error);
}

std::int64_t Ranks::maximum(std::int64_t value) const {
  transport_->maximum({&value, 1});
  return value;
}

std::vector<std::string> Ranks::gather_texts(std::string own) const {
  return texts_of_all(*transport_, std::move(own));
}

}  // namespace tilefft::distributed
