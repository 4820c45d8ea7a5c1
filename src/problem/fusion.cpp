#include "problem/fusion.hpp"

#include <fmt/format.h>

namespace tilefft {
namespace {

class ChainBuilder {
 public:
  ChainBuilder(bool is_load, const Dims& shape, bool real, const ArrayContext& context,
               OperandArrays& operands)
      : is_load_(is_load),
        name_(is_load ? "load" : "store"),
        index_operand_(is_load ? Operand::load_index : Operand::store_index),
        shape_(shape),
        context_(context),
        operands_(operands) {
    side_.chain.ends_real = real;
  }

  const SideSteps& side() const { return side_; }

  void add(const Step& step) {
    using Type = Step::Type;
    if (step.type == Type::fftshift || step.type == Type::ifftshift) return;  // They move arcs.
    if (step.type == Type::detrend) return detrend(step.trend);
    if (side_.chain.steps.size == max_steps) {
      refuse(fmt::format("more than {} steps. Combine some of them in a callback", max_steps));
    }
    if (!is_load_ && !side_.chain.touches_memory) {
      refuse("a step follows a callback that does the writing. Put that callback last");
    }
    side_.factors[side_.chain.steps.size] = step.factor;
    const ElementStep added = translate(step);
    side_.chain.steps.push_back(added);
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw InvalidArgument(fmt::format("{}: {}.", name_, why));
  }

  ElementStep translate(const Step& step) {
    switch (step.type) {
      case Step::Type::scale:
        return product(Operation::scale, step.factor.imag() == 0, side_.chain.steps.size);
      case Step::Type::conjugate:
        return {Operation::conjugate};
      case Step::Type::multiply:
        return multiply(step.array);
      case Step::Type::magnitude:
        return to_real(Operation::magnitude);
      case Step::Type::squared_magnitude:
        return to_real(Operation::squared_magnitude);
      case Step::Type::real_part:
        return to_real(Operation::real_part);
      case Step::Type::angle:
        return to_real(Operation::angle);
      case Step::Type::sign:
        return {Operation::sign};
      case Step::Type::add_to_output:
        if (is_load_) refuse("add_to_output is a store step. Move it there");
        return {Operation::add_to_output};
      default:
        return callback(step.callback);
    }
  }

  void detrend(Detrend trend) {
    if (trend == Detrend::none) return;
    if (!is_load_ || side_.chain.steps.size > 0 || side_.chain.trend_terms > 0) {
      refuse("detrend can only be the first step of load. Move it there");
    }
    side_.chain.trend_terms = trend == Detrend::linear ? 2 : 1;
  }

  ElementStep to_real(Operation operation) {
    side_.chain.ends_real = true;
    return {operation};
  }

  ElementStep product(Operation operation, bool real, int operand) {
    side_.chain.ends_real = side_.chain.ends_real && real;
    return {operation, real, operand};
  }

  ElementStep multiply(const View& array) {
    if (++arrays_ > Operand::arrays_per_side) {
      refuse(fmt::format("more than {} multiply steps. Multiply some of the arrays together first",
                         Operand::arrays_per_side));
    }
    operands_[index_operand_ + arrays_] =
        broadcast_array(array, is_load_ ? "load: multiply" : "store: multiply", shape_, context_);
    return product(Operation::multiply, !is_complex(array.dtype), index_operand_ + arrays_);
  }

  ElementStep callback(const std::shared_ptr<const Callback>& body) {
    if (side_.callback) refuse("two callbacks. Make one call the other");
    const bool on_gpu = context_.device.type == Device::Type::cuda;
    if (!body || (on_gpu ? body->cuda.empty() : !body->cpu)) {
      refuse(fmt::format("the callback has no body for {}. Set its member `{}`",
                         to_string(context_.device), on_gpu ? "cuda" : "cpu"));
    }
    if (body->addresses_itself && is_load_ &&
        side_.chain.steps.size + side_.chain.trend_terms > 0) {
      refuse("a step precedes a callback that does the reading. Put that callback first");
    }
    if (body->addresses_itself && side_.reads_output()) {
      refuse("add_to_output has no output to read, as the callback does the writing. Add there");
    }
    side_.callback = body->cuda;
    side_.chain.touches_memory = !body->addresses_itself;
    side_.chain.rank = shape_.size();

    OperandArray& index = operands_[index_operand_];
    index.name = name_;
    for (int axis = 0; axis < shape_.size(); ++axis) {
      index.strides.push_back(side_.index.open(axis, shape_[axis] - 1));
      if (side_.index.bits[axis + 1] > 62) {
        refuse(fmt::format("the indices of shape {} need more than 62 bits. Merge some batch axes",
                           to_string(shape_)));
      }
    }
    return {Operation::callback, side_.chain.ends_real, index_operand_};
  }

  bool is_load_;
  const char* name_;
  int index_operand_;
  const Dims& shape_;
  const ArrayContext& context_;
  OperandArrays& operands_;
  int arrays_ = 0;
  SideSteps side_;
};

}  // namespace

bool SideSteps::reads_output() const {
  return std::any_of(chain.steps.begin(), chain.steps.end(), [](const ElementStep& step) {
    return step.operation == Operation::add_to_output;
  });
}

SideSteps resolve_steps(const std::vector<Step>& steps, bool is_load, const Dims& shape, bool real,
                        const ArrayContext& context, OperandArrays& operands) {
  ChainBuilder builder(is_load, shape, real, context, operands);
  for (const Step& step : steps) builder.add(step);
  return builder.side();
}

bool turns_real(const std::vector<Step>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const Step& step) {
    using Type = Step::Type;
    return step.type == Type::magnitude || step.type == Type::squared_magnitude ||
           step.type == Type::real_part || step.type == Type::angle;
  });
}

bool is_constant_product(const ElementStep& step, const OperandArrays& operands,
                         const Dims& reduced) {
  if (step.operation != Operation::multiply) return step.operation == Operation::scale;
  return std::all_of(reduced.begin(), reduced.end(),
                     [&](std::int64_t axis) { return operands[step.operand].strides[axis] == 0; });
}

StepsAroundSum split_at_sum(const Chain& store, const OperandArrays& operands,
                            const Dims& reduced) {
  if (!store.touches_memory) {
    throw InvalidArgument(
        "store: its callback does the writing, so there is nothing to sum. Clear "
        "addresses_itself.");
  }
  int first_after = 0;
  for (int i = 0; i < store.steps.size; ++i) {
    const Operation operation = store.steps[i].operation;
    if (operation == Operation::add_to_output && i + 1 < store.steps.size) {
      throw InvalidArgument("store: add_to_output runs once, on the sum. Put it last.");
    }
    const bool commutes = is_constant_product(store.steps[i], operands, reduced) ||
                          operation == Operation::conjugate || operation == Operation::real_part ||
                          operation == Operation::add_to_output;
    if (!commutes) first_after = i + 1;
  }
  StepsAroundSum split;
  split.before_sum.rank = store.rank;
  for (int i = 0; i < store.steps.size; ++i) {
    const ElementStep& step = store.steps[i];
    (i < first_after ? split.before_sum : split.after_sum).steps.push_back(step);
    if (i >= first_after || step.operation == Operation::conjugate ||
        step.operation == Operation::sign)
      continue;
    const bool keeps_kind = step.operation == Operation::scale ||
                            step.operation == Operation::multiply ||
                            step.operation == Operation::callback;
    split.before_sum.ends_real = !keeps_kind || (split.before_sum.ends_real && step.real);
  }
  return split;
}

OperandArray broadcast_array(const View& array, const char* name, const Dims& shape,
                             const ArrayContext& context) {
  OperandArray operand{name, checked_layout(array, name), {}};
  const DType real = real_type(context.compute);
  if (real_type_of(array.dtype) != real) {
    throw InvalidArgument(fmt::format(
        "{}: its type is {}, but the job works in {}. Make it {}.", name, name_of(array.dtype),
        name_of(real), name_of(is_complex(array.dtype) ? complex_type_of(real) : real)));
  }
  if (array.device != context.device) {
    throw InvalidArgument(fmt::format("{}: it is on {}, but the job is on {}. Copy it there.", name,
                                      to_string(array.device), to_string(context.device)));
  }
  const int missing = shape.size() - array.shape.size();
  for (int axis = 0; axis < shape.size(); ++axis) {
    const bool present = missing >= 0 && axis >= missing;
    const std::int64_t length = present ? array.shape[axis - missing] : 1;
    if (missing < 0 || (length != 1 && length != shape[axis])) {
      throw InvalidArgument(fmt::format(
          "{}: shape {} does not broadcast to {}. Counting from the last axis, each length must "
          "match or be 1.",
          name, to_string(array.shape), to_string(shape)));
    }
    operand.strides.push_back(present ? operand.layout.byte_stride(axis - missing) : 0);
  }
  return operand;
}

}  // namespace tilefft
