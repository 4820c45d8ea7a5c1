// Each window is its symmetric formula. The periodic one is the same formula with one more point,
// which is then dropped.
#include "tilefft/window_function.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/layout.hpp"
#include "support/host.hpp"
#include "support/interrupt.hpp"
#include "tilefft/functions.hpp"

namespace tilefft {
namespace {

using std::numbers::pi;
using Values = std::vector<double>;
/// Takes a length of at least 2, and the parameters.
using Formula = std::function<Values(std::int64_t, const Values&)>;

struct Point {
  double index;
  double length;
  /// From the centre, in samples.
  double distance;
  /// The same, from 0 at the centre to 1 at either end.
  double x;
};

template <class Value>
Formula each_point(Value value) {
  return [value](std::int64_t length, const Values& parameters) {
    Values window(length);
    const double centre = static_cast<double>(length - 1) / 2;
    for (std::int64_t n = 0; n < length; ++n) {
      count_work(1);
      const double distance = std::abs(n - centre);
      window[n] = value(Point{1.0 * n, 1.0 * length, distance, distance / centre}, parameters);
    }
    return window;
  };
}

/// A formula without parameters.
Formula fixed(double (*value)(Point)) {
  return each_point([value](Point at, const Values&) { return value(at); });
}

double cosine_sum(Point at, const Values& weights) {
  double sum = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) sum += weights[k] * std::cos(pi * k * at.x);
  return sum;
}

Formula cosines(const Values& weights) {
  return each_point([weights](Point at, const Values&) { return cosine_sum(at, weights); });
}

double general_hamming(Point at, const Values& alpha) {
  return alpha[0] + (1 - alpha[0]) * std::cos(pi * at.x);
}

double triangle(Point at) { return 1 - at.distance / std::ceil(at.length / 2); }

double parzen(Point at) {
  const double r = 2 * at.distance / at.length;
  return at.x <= 0.5 ? 1 - 6 * r * r * (1 - r) : 2 * std::pow(1 - r, 3);
}

double bohman(Point at) {
  return at.x == 1 ? 0 : (1 - at.x) * std::cos(pi * at.x) + std::sin(pi * at.x) / pi;
}

double barthann(Point at) { return 0.62 - 0.24 * at.x + 0.38 * std::cos(pi * at.x); }

double half_cosine(Point at) { return std::cos(pi * at.distance / at.length); }

double lanczos(Point at) { return at.x == 0 ? 1 : std::sin(pi * at.x) / (pi * at.x); }

double tukey(Point at, const Values& alpha) {
  const double tapered = std::min(alpha[0], 1.0);
  return 1 - at.x >= tapered ? 1 : (1 - std::cos(pi * (1 - at.x) / tapered)) / 2;
}

double kaiser(Point at, const Values& parameters) {
  const double beta = std::abs(parameters[0]);
  if (!(beta <= 700)) return NAN;  // The Bessel function overflows.
  return std::cyl_bessel_i(0.0, beta * std::sqrt(1 - at.x * at.x)) / std::cyl_bessel_i(0.0, beta);
}

double general_gaussian(Point at, const Values& power_and_sigma) {
  return std::exp(-std::pow(at.distance / std::abs(power_and_sigma[1]), 2 * power_and_sigma[0]) /
                  2);
}

double gaussian(Point at, const Values& sigma) { return general_gaussian(at, {1, sigma[0]}); }

double exponential(Point at, const Values& centre_and_tau) {
  const double centre = centre_and_tau[0];
  return std::exp(-(std::isnan(centre) ? at.distance : std::abs(at.index - centre)) /
                  centre_and_tau[1]);
}

/// Its spectrum is a Chebyshev polynomial, so it is the inverse transform of one.
Values chebyshev(std::int64_t length, const Values& attenuation) {
  const auto order = static_cast<double>(length - 1);
  const double top = std::cosh(std::acosh(std::pow(10, std::abs(attenuation[0]) / 20)) / order);
  std::vector<std::complex<double>> bins(length);
  for (std::int64_t k = 0; k < length; ++k) {
    const double x = top * std::cos(pi * k / length);
    const double sign = x < 0 && length % 2 == 0 ? -1 : 1;
    const double polynomial = std::abs(x) <= 1 ? std::cos(order * std::acos(x))
                                               : sign * std::cosh(order * std::acosh(std::abs(x)));
    // A delay of order / 2 samples moves the centre from index 0 to the middle.
    bins[k] = (k % 2 == 0 ? polynomial : -polynomial) * std::polar(1.0, pi * k / length);
  }
  const View view(bins.data(), Dims{length});
  ifft(view, view);
  Values window;
  for (const std::complex<double> value : bins) window.push_back(value.real());
  const double largest = *std::max_element(window.begin(), window.end());
  for (double& value : window) value /= largest;
  return window;
}

/// A sum of cosines whose first `nbar - 1` zeros are moved to level the nearest sidelobes.
Values taylor(std::int64_t length, const Values& parameters) {
  const double nbar = parameters[0];
  if (!(nbar >= 1 && nbar <= 400) || nbar != std::floor(nbar)) return Values(length, NAN);
  const double a = std::acosh(std::pow(10, parameters[1] / 20)) / pi;
  const double stretch = nbar * nbar / (a * a + (nbar - 0.5) * (nbar - 0.5));
  Values weights{1};
  for (int m = 1; m < nbar; ++m) {
    double weight = m % 2 == 0 ? -1 : 1;
    for (int n = 1; n < nbar; ++n) {
      weight *= 1 - m * m / (stretch * (a * a + (n - 0.5) * (n - 0.5)));
      if (n != m) weight /= 1 - 1.0 * m * m / (n * n);
    }
    weights.push_back(weight);
  }
  const double scale = parameters[2] != 0 ? cosine_sum({}, weights) : 1;
  return each_point([scale](Point at, const Values& terms) {
    at.x = 2 * at.distance / at.length;
    return cosine_sum(at, terms) / scale;
  })(length, weights);
}

/// Slepian's first sequence, for a time-bandwidth product. It is the top eigenvector of a
/// tridiagonal matrix. Bisection finds a shift just above that eigenvalue, where the shifted matrix
/// is still definite, and inverse iteration then finds the vector.
Values slepian(std::int64_t length, const Values& product) {
  const auto size = static_cast<double>(length);
  if (!(product[0] > 0 && product[0] < size / 2)) return Values(length, NAN);
  const auto beside = [&](std::int64_t n) { return 0.5 * n * (size - n); };
  const long double cosine = std::cos(2 * std::numbers::pi_v<long double> * product[0] / size);
  std::vector<long double> pivots(length);
  const auto is_above = [&](long double shift) {
    count_work(length);
    for (std::int64_t n = 0; n < length; ++n) {
      const long double off_centre = (size - 1) / 2 - n;
      pivots[n] = shift - off_centre * off_centre * cosine -
                  (n == 0 ? 0 : beside(n) / pivots[n - 1] * beside(n));
      if (pivots[n] <= 0) return false;
    }
    return true;
  };
  long double high = size * size;
  long double low = -high;
  for (int round = 0; round < 60; ++round) {
    const long double middle = (low + high) / 2;
    (is_above(middle) ? high : low) = middle;
  }
  is_above(high);
  std::vector<long double> vector(length, 1);
  for (int round = 0; round < 4; ++round) {
    for (std::int64_t n = 1; n < length; ++n)
      vector[n] += beside(n) / pivots[n - 1] * vector[n - 1];
    for (std::int64_t n = length - 1; n >= 0; --n)
      vector[n] = (vector[n] + (n + 1 < length ? beside(n + 1) * vector[n + 1] : 0)) / pivots[n];
    // An even length has no sample on the peak, for which SciPy corrects by this much.
    const long double peak =
        *std::ranges::max_element(vector) * (length % 2 == 0 ? 1 + product[0] / (size * size) : 1);
    for (long double& value : vector) value /= peak;
  }
  return {vector.begin(), vector.end()};
}

/// The roots of a Kaiser window's running sum, so that the squares of its two halves add up to 1.
Values kaiser_bessel_derived(std::int64_t length, const Values& beta) {
  Values sums = each_point(kaiser)(length / 2 + 1, beta);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  Values window(length);
  for (std::int64_t n = 0; n < length / 2; ++n)
    window[n] = window[length - 1 - n] = std::sqrt(sums[n] / sums.back());
  return window;
}

struct Family {
  /// The first is the one that messages list.
  std::vector<std::string_view> names;
  Formula formula;
  /// A name that ends in "..." repeats.
  std::vector<std::string_view> parameters{};
  /// For every parameter, or for none.
  Values defaults{};
};

/// Never destroyed: other threads may outlive main.
const std::vector<Family>& families = *new std::vector<Family>{
    {{"barthann", "brthan", "bth"}, fixed(barthann)},
    {{"bartlett", "bart", "brt"}, fixed([](Point at) { return 1 - at.x; })},
    {{"blackman", "black", "blk"}, cosines({0.42, 0.5, 0.08})},
    {{"blackmanharris", "blackharr", "bkh"}, cosines({0.35875, 0.48829, 0.14128, 0.01168})},
    {{"bohman", "bman", "bmn"}, fixed(bohman)},
    {{"boxcar", "box", "ones", "rect", "rectangular"}, cosines({1})},
    {{"chebwin", "cheb"}, chebyshev, {"attenuation in dB"}},
    {{"cosine", "halfcosine"}, fixed(half_cosine)},
    {{"dpss"}, slepian, {"time-bandwidth product"}},
    {{"exponential", "poisson"}, each_point(exponential), {"center", "tau"}, {NAN, 1}},
    {{"flattop", "flat", "flt"},
     cosines({0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368})},
    {{"gaussian", "gauss", "gss"}, each_point(gaussian), {"standard deviation"}},
    {{"general_cosine"}, each_point(cosine_sum), {"weights..."}},
    {{"general_gaussian", "general_gauss", "ggs"}, each_point(general_gaussian), {"p", "sigma"}},
    {{"general_hamming"}, each_point(general_hamming), {"alpha"}},
    {{"hamming", "hamm", "ham"}, cosines({0.54, 0.46})},
    {{"hann", "han"}, cosines({0.5, 0.5})},
    {{"kaiser", "ksr"}, each_point(kaiser), {"beta"}},
    {{"kaiser_bessel_derived", "kbd"}, kaiser_bessel_derived, {"beta"}},
    {{"lanczos", "sinc"}, fixed(lanczos)},
    {{"nuttall", "nutl", "nut"}, cosines({0.3635819, 0.4891775, 0.1365995, 0.0106411})},
    {{"parzen", "parz", "par"}, fixed(parzen)},
    {{"taylor", "taylorwin"}, taylor, {"nbar", "sidelobe level in dB", "norm"}, {4, 30, 1}},
    {{"triang", "triangle", "tri"}, fixed(triangle)},
    {{"tukey", "tuk"}, each_point(tukey), {"alpha"}, {0.5}},
};

const Family& family_of(std::string_view name, std::string_view as_given) {
  std::vector<std::string_view> choices;
  for (const Family& family : families) {
    if (std::count(family.names.begin(), family.names.end(), name) > 0) return family;
    choices.push_back(family.names[0]);
  }
  throw InvalidArgument(fmt::format("window: {:?} is unknown. Choose one of {}.", as_given,
                                    fmt::join(choices, ", ")));
}

Values with_defaults(const Family& family, Values given) {
  const std::size_t named = family.parameters.size();
  while (given.size() < family.defaults.size()) given.push_back(family.defaults[given.size()]);
  const bool repeats = named > 0 && family.parameters.back().ends_with("...");
  if (given.size() == named || (repeats && given.size() > named)) return given;
  if (named == 0) {
    throw InvalidArgument(fmt::format("window: {} takes no parameters, but has ({}). Drop them.",
                                      family.names[0], fmt::join(given, ", ")));
  }
  throw InvalidArgument(fmt::format("window: {} has the parameters ({}). Give it {}({}).",
                                    family.names[0], fmt::join(given, ", "),
                                    family.defaults.empty() ? "" : "at most ",
                                    fmt::join(family.parameters, ", ")));
}

bool remove_suffix(std::string& name, std::string_view suffix) {
  const bool present = name.ends_with(suffix);
  if (present) name.resize(name.size() - suffix.size());
  return present;
}

}  // namespace

std::vector<double> get_window(const WindowFunction& window, std::int64_t length) try {
  if (length < 0 || length > size_limit) {
    throw InvalidArgument(
        fmt::format("window: its length is {}. Give 0 or more, up to 2^56.", length));
  }
  if (!window.values.empty()) {
    if (std::ssize(window.values) == length) return window.values;
    throw InvalidArgument(
        fmt::format("window: it has {} values, but a segment has {} samples. Make them equal.",
                    window.values.size(), length));
  }

  check_fits_in_memory(static_cast<double>(length) * sizeof(double),
                       fmt::format("window: one of {} values", length), "Use a shorter one");
  std::string name = window.name;
  for (char& letter : name) {
    letter = letter == ' ' ? '_' : std::tolower(static_cast<unsigned char>(letter));
  }
  const bool periodic = remove_suffix(name, "_periodic") || !remove_suffix(name, "_symmetric");
  const Family& family = family_of(name, window.name);
  const Values parameters = with_defaults(family, window.parameters);
  if (!periodic && family.names[0] == "exponential" && !std::isnan(parameters[0])) {
    throw InvalidArgument(fmt::format(
        "window: a symmetric exponential has center {}. Give NaN, for the middle.", parameters[0]));
  }
  if (family.names[0] == "kaiser_bessel_derived" && (periodic || length % 2 == 1)) {
    throw InvalidArgument(
        fmt::format("window: {:?} of {} values does not exist. Use "
                    "kaiser_bessel_derived_symmetric, with an even length.",
                    window.name, length));
  }

  Values values = length > 1 ? family.formula(length + periodic, parameters) : Values{1};
  values.resize(length);
  if (!std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); })) {
    throw InvalidArgument(fmt::format("window: {} has no finite values at ({}). Change its ({}).",
                                      family.names[0], fmt::join(parameters, ", "),
                                      fmt::join(family.parameters, ", ")));
  }
  return values;
} catch (const std::bad_alloc&) {
  throw OutOfMemory(
      fmt::format("window: cannot allocate {} bytes for its {} values. Use a shorter one.",
                  length * sizeof(double), length));
}

bool WindowFunction::operator==(const WindowFunction& other) const {
  const auto is_same = [](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
  };
  return name == other.name && std::ranges::equal(parameters, other.parameters, is_same) &&
         values == other.values;
}

}  // namespace tilefft
