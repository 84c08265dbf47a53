#include <map>

#include "exec/cpu_exec.hpp"
#include "workspace_on.hpp"

namespace orrery::python {

std::unique_ptr<Workspace> make_cpu_workspace(Device device, int threads) {
  return std::make_unique<WorkspaceOn<CpuExec>>(device, threads, [] {});
}

Workspace& workspace(Device device, int threads) {
  thread_local std::map<std::pair<std::optional<int>, int>, std::unique_ptr<Workspace>> workspaces;
  std::unique_ptr<Workspace>& found = workspaces[{device.gpu, device.gpu ? 0 : threads}];
  if (!found) {
    WorkspaceFactory* make = device.gpu ? if_cuda(make_cuda_workspace) : make_cpu_workspace;
    found = make(parse_device(device.name()), threads);
  }
  return *found;
}

Array move_to(Device device, const Array& array) {
  if (array.device == device) return array;
  const Array moved = workspace(device).allocate(array.rows, array.width, array.is_single);
  workspace(device.gpu ? device : array.device).copy(moved, array);
  return moved;
}

}  // namespace orrery::python
