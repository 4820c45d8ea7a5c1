#include "cli/explain/json.hpp"

#include <nlohmann/json.hpp>

namespace tilefft::cli {
namespace {

using Json = nlohmann::ordered_json;

Json list_of(const Dims& dims) { return std::vector(dims.begin(), dims.end()); }

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const View& view) {
  return {{"dtype", name_of(view.dtype)},
          {"shape", list_of(view.shape)},
          {"strides", list_of(view.strides)}};
}

Json json_of(const std::optional<PlanMany>& many) {
  if (!many) return nullptr;
  Json json{{"rank", many->n.size()}, {"n", list_of(many->n)}, {"howmany", many->howmany}};
  for (const auto& [letter, side] : {std::pair{"i", many->input}, std::pair{"o", many->output}}) {
    const Dims embed = side.embed.value_or(Dims{});
    json[letter + std::string("nembed")] = embed.empty() ? Json() : list_of(embed);
    json[letter + std::string("stride")] = side.stride.value_or(1);
    json[letter + std::string("dist")] = side.distance.value_or(0);
  }
  return json;
}

Json json_of(const LibraryCall& call) {
  return {{"expressible", call.reason.empty() && !call.code.empty()},
          {"reason", or_null(call.reason)},
          {"code", or_null(call.code)},
          {"arguments", json_of(call.arguments)},
          {"calls", call.calls},
          {"notes", call.notes}};
}

Json json_of(const Finding& finding) {
  return {{"name", finding.name}, {"message", finding.message}};
}

Json json_of(const PassSummary& pass) {
  Json axes = Json::array();
  for (const PassSummary::Axis& axis : pass.axes) {
    axes.push_back({{"axis", axis.axis},
                    {"lines", axis.lines},
                    {"points", axis.points},
                    {"read", axis.read},
                    {"written", axis.written}});
  }
  return {{"source", pass.source}, {"sink", pass.sink},     {"bytes", pass.bytes},
          {"axes", axes},          {"summed", pass.summed}, {"method", pass.method}};
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

std::string to_json(const Explanation& job) {
  const Json json{{"kind", job.kind == Kind::c2c ? "c2c" : (job.kind == Kind::r2c ? "r2c" : "c2r")},
                  {"direction", job.direction == Direction::forward ? "forward" : "inverse"},
                  {"device", job.device},
                  {"in_place", job.in_place},
                  {"input", json_of(job.input)},
                  {"output", json_of(job.output)},
                  {"axes", list_of(job.axes)},
                  {"size", list_of(job.size)},
                  {"reduce", list_of(job.reduce)},
                  {"transforms", job.transforms},
                  {"refusal", or_null(job.refusal)},
                  {"passes", json_of(job.passes)},
                  {"chunks", job.chunks},
                  {"bytes_moved", job.bytes_moved},
                  {"scratch_bytes", job.scratch_bytes},
                  {"scratch_is_exact", job.scratch_is_exact},
                  {"tilefft", {{"code", job.tilefft_call}}},
                  {"cufft", json_of(job.cufft)},
                  {"fftw", json_of(job.fftw)},
                  {"plan_many", json_of(job.plan_many)},
                  {"mistakes", json_of(job.mistakes)},
                  {"reminders", json_of(job.reminders)}};
  return json.dump(2) + '\n';
}

}  // namespace tilefft::cli
