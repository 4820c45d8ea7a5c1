#include "signal/tables.hpp"

#include "api/copy.hpp"
#include "api/devices.hpp"
#include "runtime/captured.hpp"
#include "support/recent.hpp"

namespace tilefft {
namespace {

using SharedTable = std::shared_ptr<const DeviceTable>;

auto& recent_tables = *new Recent<std::tuple<std::string, DType, const Backend*>, SharedTable>(
    32, most_cached_bytes, [](const SharedTable& table) { return table->memory.bytes(); });

}  // namespace

DeviceTable::DeviceTable(const View& values, DType type, Device device)
    : memory(values.shape[0] * size_of(type), device),
      view(memory.data(), type, values.shape, {}, device) {
  const Temporary converted(type, view.shape, cpu(), nullptr);
  copy_values(values, converted.view, nullptr);
  backend_of(device).upload(memory.data(), converted.view.data, memory.bytes());
}

View DeviceTable::along(int axis, int rank) const {
  View result = view;
  while (++axis < rank) result = with_axis(result, 1, 0);
  return result;
}

SharedTable cached_table(const std::string& name, DType type, Device device, Stream stream,
                         const std::function<std::vector<std::complex<double>>()>& make) {
  const Backend& backend = backend_of(device);
  SharedTable table = recent_tables.find_or_make({name, type, &backend}, [&] {
    return std::make_shared<const DeviceTable>(make(), type, device);
  });
  if (stream != nullptr && backend.is_recording(stream)) keep_forever(table);
  return table;
}

}  // namespace tilefft
