"""SEARN and DAgger as one algorithm: Algorithm 1 of Vlachos (2012)."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from l2s.costsensitive.learner import Vector
from l2s.costsensitive.task import Algorithm, CostSensitiveLearner, Example, Task
from l2s.search import Action, Loss, Policy, State, finish


def rollout_costs(state: State, policy: Policy, loss: Loss) -> dict[Action, float]:
    """Return the cost of each open action, in the order of `state.actions()` (lines 11-16).

    Take the action, let `policy` make all the remaining choices, and measure the `loss` of the
    final state. Roll out once for each action. Then subtract the lowest of these losses from all
    of them, so that the best action costs 0.
    """
    ### BEGIN SOLUTION
    losses = {action: loss(finish(policy, state.step(action))) for action in state.actions()}
    lowest = min(losses.values())
    return {action: value - lowest for action, value in losses.items()}
    ### END SOLUTION


def collect_examples(task: Task, rollin: Policy, rollout: Policy, start: State) -> list[Example]:
    """Return one example for each state in which `rollin` acts, in order (lines 8-17).

    An example is `Example(task.features(state), costs)`. The costs are those of `rollout_costs`
    from `task.focus(state)`, with the policy `rollout` and `task.loss`. The roll-in goes on from
    the state itself, with the action that `rollin` chooses, whatever that costs.
    """
    ### BEGIN SOLUTION
    examples, state = [], start
    while state.actions():
        costs = rollout_costs(task.focus(state), rollout, task.loss)
        examples.append(Example(task.features(state), costs))
        state = state.step(rollin(state))
    return examples
    ### END SOLUTION


def passive_aggressive_update(
    scores: Vector, costs: Vector, squared_norm: float, aggressiveness: float
) -> Vector:
    """Return one cost-sensitive PA-II update (Crammer et al., 2006), as a step for each action.

    Action a has the score w_a · x and a cost, of which the lowest is 0. `squared_norm` is ‖x‖².
    The learner will add `steps[a] * x` to w_a. Leave the arguments unchanged.

    The *target* is the highest-scoring action of cost 0. The *rival* is the action with the
    highest score + √cost. Of equals, either will do. The hinge loss is the rival's score + √cost,
    less the target's score, and τ = hinge loss / (2‖x‖² + 1 / (2 * aggressiveness)).
    The target's step is τ, the rival's is -τ, and all others are 0.
    """
    ### BEGIN SOLUTION
    demands = scores + np.sqrt(costs)
    target = np.where(costs == 0, scores, -np.inf).argmax()
    rival = demands.argmax()
    tau = (demands[rival] - scores[target]) / (2 * squared_norm + 1 / (2 * aggressiveness))
    steps = np.zeros(len(scores))
    steps[target] += tau
    steps[rival] -= tau
    return steps
    ### END SOLUTION


def expert_probability(learning_rate: float, iteration: int) -> float:
    """Return the probability p that the current policy asks the expert (line 3).

    `learning_rate` is the paper's β, from 0 to 1. Iterations count from 1, and the first one
    follows the expert alone at every learning rate.
    """
    ### BEGIN SOLUTION
    kept_each_iteration = 1 - learning_rate
    iterations_done = iteration - 1
    return kept_each_iteration**iterations_done
    ### END SOLUTION


def mixture_weights(learning_rate: float, iteration: int) -> list[float]:
    """Return the weights of h_1, ..., h_i in SEARN's policy H_i, oldest first (line 20).

    `learning_rate` is the paper's β, above 0 and at most 1, and i is `iteration`, from 1 up.
    The expert has no part in H_i, so the i weights sum to 1.
    """
    ### BEGIN SOLUTION
    kept = 1 - learning_rate
    weights = [learning_rate * kept ** (iteration - j) for j in range(1, iteration + 1)]
    return [weight / sum(weights) for weight in weights]
    ### END SOLUTION


def stochastic_policy(
    policies: Sequence[Policy], weights: Sequence[float], rng: np.random.Generator
) -> Policy:
    """Return a policy that, on every call, samples one of `policies` and takes its action.

    `weights` are the policies' probabilities, and sum to 1. Draw with `rng`, and ask only the
    policy drawn. Later changes to the two sequences must not change the policy returned.
    """
    ### BEGIN SOLUTION
    choices, bounds = list(policies), list(accumulate(weights))

    def policy(state: State) -> Action:
        return choices[bisect(bounds, rng.random() * bounds[-1])](state)

    return policy
    ### END SOLUTION


def imitation_learning(
    task: Task,
    learn: CostSensitiveLearner,
    algorithm: Algorithm,
    learning_rate: float,
    iterations: int,
    rng: np.random.Generator,
    rollout_expert: float | None = None,
) -> Iterator[Policy]:
    """Algorithm 1, for "searn" or "dagger": yield the learned policy H_i after each iteration.

    `learning_rate` is the paper's β, which for DAgger may be 0. There is no H_0, so let
    `task.expert` stand in for it. `task.gather(examples_from, rng)` runs line 7's loop: it calls
    `examples_from(start)` on each training instance and joins the lists. Get each list from
    `collect_examples`. Call `learn` once an iteration, on one list of examples in any order.
    All randomness comes from `rng`, and later iterations must not change a policy once yielded.

    Both algorithms roll out with the current policy (line 13), as in the paper's experiments,
    unless `rollout_expert` is a number. Then each action of a roll-out is the expert's with that
    probability, and otherwise H_(i-1)'s: 1 gives line 15, and 0 the learned policy alone.
    """
    ### BEGIN SOLUTION
    examples: list[Example] = []  # line 1
    classifiers, learned = [], task.expert
    for i in range(1, iterations + 1):  # 2
        p = expert_probability(learning_rate, i)  # 3
        current = stochastic_policy([task.expert, learned], [p, 1 - p], rng)  # 4
        if algorithm == "searn":  # 5
            examples = []  # 6
        q = p if rollout_expert is None else rollout_expert  # 12-15
        rollout = stochastic_policy([task.expert, learned], [q, 1 - q], rng)
        examples += task.gather(partial(collect_examples, task, current, rollout), rng)  # 7-17
        classifiers.append(learn(examples))  # 18
        if algorithm == "searn":  # 19
            learned = stochastic_policy(classifiers, mixture_weights(learning_rate, i), rng)  # 20
        else:
            learned = classifiers[-1]  # 22
        yield learned
    ### END SOLUTION
