// The tilefft command: declares its arguments and reports errors.
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/exec.hpp"
#include "support/output_file.hpp"

namespace tilefft::cli {
namespace {

int run(int argc, char** argv) {
  CLI::App app("FFTs along any axes of any array, on the CPU or an NVIDIA GPU.", "tilefft");
  app.set_version_flag("--version", "tilefft " TILEFFT_VERSION);
  app.require_subcommand(0, 1);
  JobArguments job;
  DeviceChoice device = DeviceChoice::automatic;
  add_device(app, device);

  std::string input;
  std::string output;
  CLI::App* fft = app.add_subcommand("fft", "Transform a .npy file");
  fft->add_option("IN", input, "The .npy file to read")->required();
  fft->add_option("OUT", output, "The .npy file to write")->required();
  job.declare(*fft);
  add_device(*fft, device);
  job.options.workers = -1;
  fft->add_option("--workers", job.options.workers, "Threads of the CPU; by default -1, for all")
      ->type_name("N")
      ->transform(in_decimal());
  fft->callback([&] { run_fft(input, output, job.resolved(), device); });

  add_spectrum_command(app, device);
  add_explain_command(app, device);

  CLI::App* info = app.add_subcommand("info", "Show the devices, the compiler and the cache");
  add_device(*info, device);
  bool only_prefix = false;
  info->add_flag("--prefix", only_prefix,
                 "Show only the folder that has include and lib, for CMAKE_PREFIX_PATH");
  info->callback([&] { only_prefix ? print_prefix() : run_info(device); });

  InputArguments layout;
  int architecture = 0;
  CLI::App* precompile =
      app.add_subcommand("precompile", "Put a job's GPU kernels in the cache; needs no GPU");
  layout.declare(*precompile)->required();
  precompile->add_option("--arch", architecture, "The GPU: 90 for sm_90")
      ->required()
      ->transform(in_decimal());
  job.declare(*precompile);
  precompile->callback(
      [&] { run_precompile(layout.layout(job.resolved(), cpu()), job.resolved(), architecture); });

  CLI::App* exec = app.add_subcommand(
      "exec", "Run PROGRAM [ARGUMENT...] on tilefft, in place of its FFTW or cuFFT");

  // All that follows the program's name is the program's, whatever it looks like.
  const int program = argc > 2 && std::string_view(argv[1]) == "exec"
                          ? 2 + (std::string_view(argv[2]) == "--" ? 1 : 0)
                          : argc;
  if (program < argc && argv[program][0] != '-')
    return run_with_stand_ins({argv + program, argv + argc});
  exec->callback([] {
    throw InvalidArgument("PROGRAM: there is none. Write tilefft exec PROGRAM ARGUMENTS.");
  });

  CLI11_PARSE(app, argc, argv);
  if (std::fflush(stdout) != 0) {
    throw Error(fmt::format("standard output: cannot write it: {}. Send it elsewhere.",
                            std::strerror(errno)));
  }
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return 2;
}

}  // namespace
}  // namespace tilefft::cli

int main(int argc, char** argv) {
  // A file that passes its size limit is then an error to clean up after, not a fatal signal.
  std::signal(SIGXFSZ, SIG_IGN);
  tilefft::remove_partial_files_on_signals();
  try {
    return tilefft::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("tilefft: out of memory. Use a smaller array or a smaller --size.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilefft: %s\n", error.what());
  }
  return 1;
}
