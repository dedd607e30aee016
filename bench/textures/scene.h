// What both twins share: a tiled texture, seen through a swirl and blurred along it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int TEXELS = 1024, TAPS = 64, LAUNCHES = 20;

// Four bytes a texel: ramps in red and green, a chequerboard in blue.
inline std::vector<unsigned char> tile() {
  std::vector<unsigned char> bytes;
  for (int y = 0; y < TEXELS; y++)
    for (int x = 0; x < TEXELS; x++)
      for (int value : {x / 4, y / 4, (x / 32 + y / 32) % 2 * 255, 255}) bytes.push_back(value);
  return bytes;
}

// Prints the shortest of some runs of `draw` in microseconds.
template <class Draw> void time_best(Draw draw) {
  double best = 1e300;
  for (int launch = 0; launch < LAUNCHES; launch++) {
    auto start = std::chrono::steady_clock::now();
    draw();
    best = std::min(best, (std::chrono::steady_clock::now() - start).count() / 1e3);
  }
  std::printf("%f\n", best);
}

inline int save(const std::vector<float> &picture, const char *path) {
  FILE *file = std::fopen(path, "wb");
  return !file || !std::fwrite(picture.data(), 4 * picture.size(), 1, file) || std::fclose(file);
}
