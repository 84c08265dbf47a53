#include "core/error.hpp"

#include <array>

namespace orrery {
namespace {

std::string as_assignment(const Suggestion& suggestion) {
  return suggestion.value.empty() ? suggestion.key : suggestion.key + "=" + suggestion.value;
}

// Suggestions with the same lead are alternatives, and share a sentence.
std::string sentences(std::string text, const std::vector<Suggestion>& suggestions, const Spelling& spell) {
  for (size_t k = 0; k < suggestions.size(); ++k) {
    const bool is_alternative = k > 0 && suggestions[k].lead == suggestions[k - 1].lead;
    if (!is_alternative && !text.ends_with('.') && !text.ends_with('?')) text += '.';
    text += is_alternative ? " or " : " " + suggestions[k].lead + " ";
    text += spell(suggestions[k]);
  }
  return suggestions.empty() ? text : text + ".";
}

}  // namespace

std::string_view code_name(ErrorCode code) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"failed",        "bad-request",       "unknown-name", "bad-value",     "time-out-of-reach",
       "units-needed",  "columns-needed",    "file-exists",  "other-run",     "damaged-state",
       "out-of-memory", "coincident-bodies", "overflow",     "stall",         "interrupted",
       "damaged-file",  "unsupported-file",  "cannot-write", "output-in-use", "body-needed",
       "no-such-body"});
  static_assert(kNames.size() == static_cast<size_t>(ErrorCode::NoSuchBody) + 1);
  return kNames.at(static_cast<size_t>(code));
}

Error::Error(ErrorCode code, std::string cause, std::vector<Suggestion> suggestions)
    : std::runtime_error(sentences(cause, suggestions, as_assignment)),
      details_(std::make_shared<Details>(Details{code, std::move(cause), std::move(suggestions)})) {}

std::string Error::describe(const Spelling& spell) const { return sentences(cause(), suggestions(), spell); }

Error Error::within(std::string_view context) const {
  return {code(), std::string(context) + ": " + cause(), suggestions()};
}

}  // namespace orrery
