#pragma once

#include <functional>

#include "planning/trial/gpu_trial.hpp"
#include "planning/trial/model_error.hpp"

// How much of one tenant fits on a GPU, beside the others.
namespace cotenant::planning {

inline constexpr int default_max_replicas = 256;

struct SizingQuestion {
  enum class Varied { replicas, rate };

  Scenario scenario;
  std::size_t tenant = 0;
  Varied varied = Varied::replicas;
  // The tenant's arrivals are the demand on all its replicas together.
  bool divide = false;
  int max_replicas = default_max_replicas;
  // Where the platform pools slots, each count must hold in every mix that a node of this size admits.
  int gpus_per_node = 1;
  Conditions conditions;
  // Called after each trial, with a guess at the share of the search that is done.
  std::function<void(double)> on_progress;

  // The answer is then how few replicas carry the demand.
  [[nodiscard]] bool seeks_fewest() const { return divide && varied == Varied::replicas; }
};

struct SizingPoint {
  int replicas = 0;
  std::optional<double> rate_per_second;  // Of one replica.
  Scenario scenario;                      // As the platform sets it up.
  Trial trial;
};

struct Sizing {
  SizingQuestion question;
  // By rising replicas or rate.
  std::vector<SizingPoint> curve;
  // Indices into the curve. None: not even the least fits.
  std::optional<std::size_t> answer;
  // The answer with every figure at the bad and at the good end of its interval.
  std::optional<std::size_t> cautious;
  std::optional<std::size_t> hopeful;
  // Why there is no more. None after an interruption.
  std::optional<Miss> limit;
  // The search ended at its own limit, and not at one of the GPU's.
  bool capped = false;
  bool interrupted = false;
  ModelError model_error;
  std::vector<std::string> warnings;

  [[nodiscard]] int replicas_at(std::optional<std::size_t> point) const {
    return point ? curve[*point].replicas : 0;
  }
  // The replicas, or the rate, whichever was varied.
  [[nodiscard]] double amount_at(std::optional<std::size_t> point) const;
  [[nodiscard]] bool marginal() const;
  // The first point that fits. Where more replicas help, it may come after a limit.
  [[nodiscard]] std::optional<std::size_t> first_fit() const;
  // The point to deploy: the answer, or for a divided demand the fewest replicas that safely carry it.
  [[nodiscard]] std::optional<std::size_t> recommended() const;
  // The same, if it must hold at the bad end of the model's error.
  [[nodiscard]] std::optional<std::size_t> within_margin() const;
  [[nodiscard]] const Tenant& tenant() const { return question.scenario.tenants[question.tenant]; }
};

// Keeps what it has found when it is interrupted.
Sizing size(SizingQuestion question);

// For the two searches: the trial of the question's scenario with the tenant replaced.
SizingPoint try_point(const SizingQuestion& question, Scenario scenario, Tenant tenant);
void search_replicas(Sizing& sizing);
void search_rate(Sizing& sizing);

}  // namespace cotenant::planning
