#include "sim/engine/logbook.hpp"

#include "gpu/launch.hpp"
#include "sim/engine/kernels.hpp"

namespace slipstream::engine {

using gpu::Word;

PageLayout::PageLayout(const Case& setup)
    : guards(setup.guards.size()),
      planes(setup.steady ? setup.layout.size[2] : 0),
      tally_words(gpu::pieces(setup.traits().tally_bytes, sizeof(Word))) {}

Logbook::Logbook(const Case& setup, gpu::Stream& stream)
    : layout_(setup),
      page_words_(layout_.tally_at(most_tallies(setup))),
      page_(stream.device(), gpu::Memory::device, page_words_ * sizeof(Word)),
      ring_(stream.device(), gpu::Memory::pinned, (batches_in_flight * page_words_ + 2) * sizeof(Word)),
      tables_(stream.device()) {
  *progress() = 0;
  *posted_progress() = std::bit_cast<Word>(-1.0);
  std::vector<Limit> limits;
  for (const Guard& guard : setup.guards) limits.push_back(guard.limit);
  Word* page = page_.span().on<Word>(stream.device());
  watch_ = {.latches = page,
            .amended = page + layout_.counts_at(),
            .limits = tables_.upload(limits),
            .guards = static_cast<int>(layout_.guards),
            .size = setup.layout.size,
            .calm = calm_range(setup.guards)};
  stream.zero(page_.span());
}

gpu::Span Logbook::words(std::size_t first, std::size_t count) const {
  return page_.span().part(first * sizeof(Word), count * sizeof(Word));
}

Watch Logbook::watch(int step_in_batch) const {
  Watch result = watch_;
  result.step_in_batch = step_in_batch;
  return result;
}

gpu::Span Logbook::changes(const Box& slab) const {
  return words(layout_.changes_at() + slab.low[2], slab.extent(2));
}

gpu::Span Logbook::begin_tally(gpu::Stream& stream, int tally_in_batch) const {
  const std::size_t at = layout_.tally_at(tally_in_batch);
  if (layout_.guards > 0)
    stream.copy(words(at, layout_.guards), words(layout_.counts_at(), layout_.guards), gpu::Copier::kernel);
  return words(at + layout_.guards, layout_.tally_words);
}

void Logbook::send(gpu::Stream& stream, const Batch& batch) const {
  const std::size_t count = layout_.words_of(batch);
  Word* ring = ring_.span().on<Word>(stream.device());
  gpu::launch(stream, {{}, {static_cast<int>(count), 1, 1}},
              Report{page_.span().on<Word>(stream.device()), ring + batch.slot() * page_words_, progress(),
                     static_cast<Word>(batch.last + 1)});
}

Word* Logbook::progress() const {
  return ring_.span().on_host<Word>() + batches_in_flight * page_words_;
}

std::int64_t Logbook::completed_step() const {
  return static_cast<std::int64_t>(gpu::peek(*progress())) - 1;
}

double Logbook::steps_done() const {
  return std::max(static_cast<double>(completed_step()),
                  std::bit_cast<double>(gpu::peek(*posted_progress())));
}

std::span<const Word> Logbook::page(const Batch& batch) const {
  return {ring_.span().on_host<const Word>() + batch.slot() * page_words_, layout_.words_of(batch)};
}

}  // namespace slipstream::engine
