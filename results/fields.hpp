#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/time.hpp"

// What documents are made of. A field's name is its key in JSON, where a Duration is in microseconds.
// docs/results.md defines the fields.
namespace cotenant::results {

using Count = std::int64_t;
using Text = std::string;
using Texts = std::vector<Text>;

// Or null.
template <typename T>
using Maybe = std::optional<T>;

// A figure that `compare` calculates with, and which is therefore never negative.
template <typename T>
struct Figure : Maybe<T> {
  using std::optional<T>::optional;
  Figure() = default;
  Figure(Maybe<T> value) : Maybe<T>(value) {}
};

// A field that earlier releases did not write.
template <typename T>
struct Added {
  std::optional<T> written;

  bool operator==(const Added&) const = default;
};

// The fields of T stand in the place of this one.
template <typename T>
struct Inline : T {};

template <typename T>
concept HasFields = requires { typename T::hana_accessors_impl; };

// Calls `visit` with the name and the value of each field, in order.
template <HasFields T>
void for_each_field(T& entry, auto visit) {
  boost::hana::for_each(boost::hana::accessors<std::remove_const_t<T>>(), [&](auto field) {
    visit(boost::hana::first(field).c_str(), boost::hana::second(field)(entry));
  });
}

// For the builders.
template <typename T>
Maybe<T> only_if(bool known, T value) {
  return known ? Maybe<T>(std::move(value)) : std::nullopt;
}

inline Maybe<Text> unless_empty(const Text& text) {
  return only_if(!text.empty(), text);
}

template <typename Items, typename Convert>
auto entries_of(const Items& items, Convert convert) {
  std::vector<decltype(convert(*items.begin()))> entries;
  entries.reserve(items.size());
  for (const auto& item : items) entries.push_back(convert(item));
  return entries;
}

}  // namespace cotenant::results
