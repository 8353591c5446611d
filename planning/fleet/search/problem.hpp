#pragma once

#include <optional>

#include "planning/fleet/fleet.hpp"
#include "planning/fleet/mix.hpp"

// What a search is to place, and where it can.
namespace cotenant::planning {

struct Want {
  int service = 0;
  std::vector<int> counts;  // The numbers of replicas to choose from. Just one once any is placed.
  int placed = 0;
};

struct Supply {
  bool offered = true;
  std::optional<int> machines;  // That are left. None: any number.
  int idle = 0;                 // Nodes on machines that are paid for.
};

struct Problem {
  std::vector<Want> wants;     // By rising service.
  std::vector<Node> hosts;     // They are paid for, keep what they hold, and may take more.
  std::vector<Supply> supply;  // By type.
};

// A new node, or what a host comes to hold.
struct Choice {
  static constexpr int no_host = -1;

  Node node;
  int host = no_host;

  auto operator<=>(const Choice&) const = default;
};

using Solution = std::vector<Choice>;

// Costs are sums of prices, and sums that differ only by rounding are equal.
inline constexpr double cheaper_by = 1 - 1e-9;

std::vector<Node> nodes_of(const Solution& solution);

// With new nodes of no other type.
Problem only_on(Problem problem, std::size_t type);

// What it places of the problem's wants.
Mix added_by(const Choice& choice, const Problem& problem);

// With no more than is wanted. None if that is nothing, or if its host has changed.
std::optional<Choice> trimmed(const Choice& choice, const Problem& problem);

// What is left to do after a choice that is trimmed.
void take(Problem& problem, const Choice& choice, const Fleet& fleet);

// Takes it, and adds it to the solution in place of an earlier choice for its host.
void adopt(Solution& solution, Problem& problem, const Choice& choice, const Fleet& fleet);

// Of a machine that is not to be had. A search takes one only where nothing else will do, which shows the
// shortfall.
double price_beyond_count(const Fleet& fleet);

// Of the machines that the solution adds.
double price_of(const Solution& solution, const Problem& problem, const Fleet& fleet);

}  // namespace cotenant::planning
