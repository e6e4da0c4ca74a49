"""Notebook 4's wrong and right answers."""

from autograder.bank import MAJOR, MINOR, Right, Wrong

LOSS = "loss(finish(policy, state.step(action)))"
LOWEST = "min(losses.values())"
COSTS = "rollout_costs(task.focus(state), rollout, task.loss)"
PA = "passive_aggressive_update"
TARGET = "np.where(costs == 0, scores, -np.inf).argmax()"
DIVISOR = "(2 * squared_norm + 1 / (2 * aggressiveness))"
POWER = "kept_each_iteration**iterations_done"
NORMALISED = "[weight / sum(weights) for weight in weights]"

TWO_BETAS = (
    "You use β as notebook 2 uses `decay`, for the fraction that is kept. The paper's β is a "
    "learning rate: the fraction that is given up in each iteration."
)

ROLLOUTS = [
    Wrong("rollout_costs", "raw_losses", severity=MINOR, edits={"value - lowest": "value"},
          hint="You return the losses themselves. A cost is what an action loses beyond the best "
               "one. What should that one cost?"),
    Wrong("rollout_costs", "no_rollout", severity=MAJOR, edits={LOSS: "loss(state.step(action))"},
          hint="The loss is measured before the episode is over. An action's consequences come "
               "later: who makes the remaining choices?"),
    Wrong("rollout_costs", "one_step_losses", severity=MAJOR,
          edits={LOSS: "loss(state.step(action))", "value - lowest": "value"},
          hint="You return the loss after one step, before the episode is over. Who makes the "
               "remaining choices, and what should the best action cost?"),
    Wrong("rollout_costs", "action_not_taken", severity=MAJOR,
          edits={"state.step(action)": "state"},
          hint="Every roll-out starts from the same state, without taking its action. Where "
               "is the action that you are costing taken?"),
    Wrong("rollout_costs", "state_overwritten", severity=MINOR, body="""
        losses = {}
        for action in state.actions():
            state = finish(policy, state.step(action))
            losses[action] = loss(state)
        return {action: value - min(losses.values()) for action, value in losses.items()}""",
          hint="A later roll-out starts where the one before it ended. What does your variable "
               "for the state hold when the second action's turn comes?"),
    Wrong("rollout_costs", "lowest_key", severity=MINOR, edits={LOWEST: "losses[min(losses)]"},
          hint="Costs are measured from the action whose name comes first. What does min() of a "
               "dict look at?"),
    Wrong("rollout_costs", "from_the_policys_action", severity=MINOR,
          edits={LOWEST: "losses[policy(state)]"},
          hint="Costs are measured from the policy's own action, so some are negative. The "
               "policy may not choose the best one."),
    Wrong("rollout_costs", "from_the_worst", severity=MINOR, edits={"min(": "max("},
          hint="Costs are measured from the worst action. Which action should cost 0?"),
    Wrong("rollout_costs", "negated", severity=MINOR, edits={"value - lowest": "lowest - value"},
          hint="Your costs have the wrong sign. A worse action should cost more."),
    Wrong("rollout_costs", "zero_one", severity=MAJOR,
          edits={"value - lowest": "float(value > lowest)"},
          hint="Every worse action costs 1. A cost should say how much worse it is."),
    Wrong("rollout_costs", "rolls_out_twice", severity=MINOR,
          edits={LOWEST: f"min({LOSS} for action in state.actions())"},
          hint="Each action is rolled out twice. A stochastic policy would end differently the "
               "second time. Keep the first losses."),
    Wrong("rollout_costs", "a_list", severity=MINOR,
          edits={"{action: value - lowest for action, value in losses.items()}":
                     "[value - lowest for value in losses.values()]"},
          hint="You return the costs without their actions. Look at the return type."),
    Wrong("rollout_costs", "reordered", severity=MINOR,
          edits={"in state.actions()": "in sorted(state.actions())"},
          hint="The actions have been reordered. Keep the order of state.actions()."),
    Wrong("rollout_costs", "lowest_moves", severity=MINOR,
          edits={"return {action: value - lowest for action, value in losses.items()}":
                     f"for action in losses: losses[action] -= {LOWEST}\n    return losses"},
          hint="The lowest loss is found again after some losses have been turned into costs. Is "
               "the same amount subtracted from every action?"),
    Wrong("rollout_costs", "lowest_so_far", severity=MINOR,
          edits={"value - lowest":
                     "value - min([*losses.values()][: [*losses].index(action) + 1])"},
          hint="Each cost is measured from the best action so far. A better one may come later."),
    Right("rollout_costs", "own_loop", body="""
        costs = {}
        for a in state.actions():
            s = state.step(a)
            while len(s.actions()) > 0:
                s = s.step(policy(s))
            costs[a] = loss(s)
        best = min(costs.values())
        for a in costs:
            costs[a] -= best
        return costs"""),
    Right("rollout_costs", "deep_copies", before="from copy import deepcopy",
          edits={"state.step": "deepcopy(state).step"}),
    Right("rollout_costs", "array", body=f"""
        losses = np.array([{LOSS} for action in state.actions()], np.float32)
        return dict(zip(state.actions(), losses - losses.min()))"""),
    Right("rollout_costs", "final_states", body="""
        finals = {a: finish(policy, state.step(a)) for a in reversed(state.actions())}
        best = min(finals.values(), key=loss)
        return {a: loss(finals[a]) - loss(best) for a in state.actions()}"""),

    Wrong("collect_examples", "rolls_out_with_rollin", severity=MAJOR,
          edits={", rollout, ": ", rollin, "},
          hint="The roll-in policy also does the roll-outs. One policy chooses the states, and "
               "the other gives each action's cost-to-go."),
    Wrong("collect_examples", "rolls_out_with_expert", severity=MAJOR,
          edits={", rollout, ": ", task.expert, "},
          hint="The expert does the roll-outs. That is the caller's choice, made with `rollout`."),
    Wrong("collect_examples", "rolls_in_with_rollout", severity=MAJOR,
          edits={"rollin(state)": "rollout(state)"},
          hint="The roll-out policy also chooses the next state. What is `rollin` for?"),
    Wrong("collect_examples", "rolls_in_with_expert", severity=MAJOR,
          edits={"rollin(state)": "task.expert(state)"},
          hint="The expert chooses the next state, whatever `rollin` is. Then the model would "
               "never be trained on its own mistakes."),
    Wrong("collect_examples", "follows_cheapest", severity=MAJOR,
          edits={"rollin(state)": "min(costs, key=costs.get)"},
          hint="The roll-in takes the cheapest action. Costs need the gold answer, so at test "
               "time nobody can. Who should choose?"),
    Wrong("collect_examples", "no_focus", severity=MINOR, edits={"task.focus(state)": "state"},
          hint="The roll-outs ignore task.focus. They should start from the state that it gives."),
    Wrong("collect_examples", "focused_features", severity=MINOR,
          edits={"features(state)": "features(task.focus(state))"},
          hint="The features are those of the focused state. The classifier will be asked about "
               "the state itself."),
    Wrong("collect_examples", "stays_focused", severity=MINOR,
          edits={"state.step(": "task.focus(state).step("},
          hint="The roll-in goes on from the focused state, and so ends early. That state is for "
               "the roll-outs only."),
    Wrong("collect_examples", "next_states_features", severity=MINOR,
          edits={"features(state)": "features(state.step(rollin(state)))"},
          hint="The costs are paired with the features of the next state. What does your "
               "variable for the state hold by the time you use it?"),
    Wrong("collect_examples", "plain_pairs", severity=MINOR, edits={"append(Example(": "append(("},
          hint="Your list does not hold Examples. The learner reads .features and .costs."),
    Wrong("collect_examples", "never_moves", severity=MINOR,
          edits={"state = state.step": "state.step"},
          hint="The roll-in never leaves its first state. step() returns a new state and "
               "modifies nothing. What do you do with its result?"),
    Wrong("collect_examples", "drops_the_last", severity=MINOR,
          edits={"return examples": "return examples[:-1]"},
          hint="The last decision has no example. Which state does your loop test?"),
    Wrong("collect_examples", "first_only", severity=MINOR, edits={"while state": "if state"},
          hint="Only the first state gets an example. Is the return inside the loop?"),
    Wrong("collect_examples", "costs_of_the_start", severity=MAJOR,
          edits={"focus(state)": "focus(start)"},
          hint="Every example has the costs of the start. Where has the roll-in got to?"),
    Right("collect_examples", "states_first", body=f"""
        states = [start]
        while states[-1].actions():
            states.append(states[-1].step(rollin(states[-1])))
        return [Example(task.features(state), {COSTS}) for state in states[:-1]]"""),
    Right("collect_examples", "deep_copies", before="from copy import deepcopy",
          edits={"state.step": "deepcopy(state).step", "focus(state)": "focus(deepcopy(state))"}),
    Right("collect_examples", "recursive", body=f"""
        state = start
        if not state.actions():
            return []
        rest = collect_examples(task, rollin, rollout, state.step(rollin(state)))
        return [Example(costs={COSTS}, features=task.features(state)), *rest]"""),
    Right("collect_examples", "noting_policy", body=f"""
        examples = []

        def record_state(state):
            examples.append(Example(task.features(state), {COSTS}))
            return rollin(state)

        finish(record_state, start)
        return tuple(examples)"""),
]  # fmt: skip

UPDATES = [
    Wrong(PA, "no_root", severity=MINOR, edits={"np.sqrt(costs)": "costs"},
          hint="The margin is the cost itself. It should be the cost's square root."),
    Wrong(PA, "unit_margin", severity=MAJOR, edits={"np.sqrt(costs)": "(costs > 0)"},
          hint="Every wrong action gets a margin of 1, so the costs are ignored. An action with "
               "a higher cost needs a larger margin."),
    Wrong(PA, "rival_by_score", severity=MAJOR, edits={"demands.argmax": "scores.argmax"},
          hint="The rival is the action with the highest score. An action can lose, and still be "
               "too close for what it costs."),
    Wrong(PA, "rival_by_cost", severity=MAJOR, edits={"demands.argmax": "costs.argmax"},
          hint="The rival is the action with the highest cost, whatever its score. It should be "
               "the one that most violates its margin."),
    Wrong(PA, "first_free_action", severity=MINOR, edits={TARGET: "np.argmin(costs)"},
          hint="The target is the first action of cost 0. Several may cost 0: which is it then?"),
    Wrong(PA, "masks_with_zero", severity=MINOR, edits={TARGET: "np.argmax(scores * (costs == 0))"},
          hint="Costly actions are masked with a score of 0, which beats any negative score. The "
               "target must be an action of cost 0."),
    Wrong(PA, "index_into_subset", severity=MINOR, edits={TARGET: "np.argmax(scores[costs == 0])"},
          hint="The target's index counts only the actions of cost 0. What is its index among "
               "all the actions?"),
    Wrong(PA, "one_norm", severity=MINOR, edits={"2 * squared_norm": "squared_norm"},
          hint="τ's denominator has ‖x‖² once. Two weight vectors move, so it counts twice."),
    Wrong(PA, "squared_again", severity=MINOR, edits={"2 * squared_norm": "2 * squared_norm**2"},
          hint="You square `squared_norm`. It is ‖x‖² already."),
    Wrong(PA, "no_brackets", severity=MINOR,
          edits={"1 / (2 * aggressiveness)": "1 / 2 * aggressiveness"},
          hint="The aggressiveness multiplies where it should divide. How does Python read 1 / 2 "
               "* C?"),
    Wrong(PA, "one_over_c", severity=MINOR,
          edits={"1 / (2 * aggressiveness)": "1 / aggressiveness"},
          hint="τ's denominator has 1 / C. Look at the formula's last term again."),
    Wrong(PA, "hinge_without_margin", severity=MINOR, edits={"demands[rival]": "scores[rival]"},
          hint="The hinge loss leaves out the margin. √cost picks the rival, and counts in τ "
               "too."),
    Wrong(PA, "whole_numbers", severity=MINOR,
          edits={"np.zeros(len(scores))": "np.array([0] * len(scores))"},
          hint="The steps are rounded to whole numbers. What type has an array made of 0s?"),
    Wrong(PA, "wrong_way", severity=MINOR, edits={"return steps": "return -steps"},
          hint="The rival rises and the target falls. The policy takes the highest score."),
    Wrong(PA, "rival_stays", severity=MINOR, edits={"steps[rival] -= tau": "pass"},
          hint="Only the target moves. The rival should fall by as much."),
    Wrong(PA, "scores_in_place", severity=MINOR,
          edits={"demands = scores + np.sqrt(costs)":
                     "demands, scores = scores, scores.copy()\n    demands += np.sqrt(costs)"},
          hint="The caller's scores are overwritten. On an array, += works in place."),
    Wrong(PA, "new_scores", severity=MINOR, edits={"return steps": "return scores + steps"},
          hint="You return the scores plus the steps. The learner wants only the steps."),
    Wrong(PA, "open_denominator", severity=MINOR, edits={DIVISOR: DIVISOR[1:-1]},
          hint="τ's denominator has lost its parentheses. What is the hinge loss divided by?"),
    Wrong(PA, "open_numerator", severity=MINOR,
          edits={"(demands[rival] - scores[target])": "demands[rival] - scores[target]"},
          hint="Only the target's score is divided. All of the hinge loss should be."),
    Right(PA, "lists", before="import math", body=f"""
        actions = range(len(scores))
        target = max((a for a in actions if costs[a] == 0), key=lambda a: scores[a])
        rival = max(actions, key=lambda a: scores[a] + math.sqrt(costs[a]))
        tau = (scores[rival] + math.sqrt(costs[rival]) - scores[target]) / {DIVISOR}
        return [tau * ((a == target) - (a == rival)) for a in actions]"""),
    Right(PA, "assigns", edits={"+= tau": "= tau", "-= tau": "= -tau"}),
    Right(PA, "only_costly_rivals", body=f"""
        steps = np.zeros_like(scores, dtype=np.float32)
        free, costly = np.flatnonzero(costs == 0), np.flatnonzero(costs)
        if len(costly):
            target = free[scores[free].argmax()]
            hinges = scores[costly] + costs[costly] ** 0.5 - scores[target]
            tau = max(0, hinges.max()) / {DIVISOR}
            steps[[target, costly[hinges.argmax()]]] = tau, -tau
        return steps"""),
]  # fmt: skip

RATES = [
    Wrong("expert_probability", "lectures_beta", severity=MAJOR,
          edits={"1 - learning_rate": "learning_rate"},
          hint=TWO_BETAS),
    Wrong("expert_probability", "starts_late", severity=MINOR, edits={"iteration - 1": "iteration"},
          hint="p has already fallen in iteration 1, when there is no model yet to take over."),
    Wrong("expert_probability", "models_share", severity=MINOR, edits={POWER: f"1 - {POWER}"},
          hint="You return the learned policy's probability. p is the expert's."),
    Wrong("expert_probability", "multiplies", severity=MAJOR, edits={"**": " * "},
          hint="You multiply by the number of iterations. p shrinks by the same factor each "
               "time."),
    Wrong("expert_probability", "zero_at_one", severity=MINOR,
          edits={POWER: f"{POWER} if learning_rate < 1 else 0.0"},
          hint="At β = 1 the expert is never asked. Iteration 1 still needs it: 0⁰ is 1 here."),
    Wrong("expert_probability", "no_brackets", severity=MINOR,
          body="return 1 - learning_rate ** (iteration - 1)",
          hint="Only β is raised to the power. Which whole quantity should be?"),
    Wrong("expert_probability", "open_exponent", severity=MINOR,
          body="return (1 - learning_rate) ** iteration - 1",
          hint="1 is subtracted from the power, not from the exponent. What does ** bind to?"),
    Right("expert_probability", "loop", body="""
        p = 1
        for _ in range(1, iteration):
            p -= learning_rate * p
        return p"""),
    Right("expert_probability", "numpy", body="return np.power(1 - learning_rate, iteration - 1)"),
    Right("expert_probability", "recursive", body="""
        if iteration == 1:
            return 1.0
        return (1 - learning_rate) * expert_probability(learning_rate, iteration - 1)"""),

    Wrong("mixture_weights", "unnormalised", severity=MINOR, edits={NORMALISED: "weights"},
          hint="The weights sum to less than 1. What is missing was the expert's share, and the "
               "expert has no part in H_i."),
    Wrong("mixture_weights", "newest_first", severity=MINOR,
          edits={NORMALISED: f"{NORMALISED}[::-1]"},
          hint="The oldest classifier gets the most weight. Which should count most, and where "
               "in the list does it stand?"),
    Wrong("mixture_weights", "lectures_beta", severity=MAJOR,
          edits={"1 - learning_rate": "learning_rate"},
          hint=TWO_BETAS),
    Wrong("mixture_weights", "keeps_the_expert", severity=MAJOR,
          edits={NORMALISED: "[kept**iteration, *weights]"},
          hint="The list opens with a weight for the expert. At test time there is no expert."),
    Wrong("mixture_weights", "one_too_many", severity=MINOR, edits={"range(1, ": "range(0, "},
          hint="There is one weight too many. Classifiers count from h_1."),
    Wrong("mixture_weights", "counts_from_zero", severity=MINOR,
          edits={"range(1, iteration + 1)": "range(iteration)"},
          hint="Every power is one too high, so at β = 1 all the weights vanish. The formula's j "
               "starts at 1: what is the newest classifier's power?"),
    Wrong("mixture_weights", "counts_from_zero_in_the_formula", severity=MINOR,
          edits={"range(1, iteration + 1)": "range(iteration)",
                 "sum(weights)": "(1 - kept**iteration)"},
          hint="Every power is one too high, so the weights sum to 1 − β. The formula's j starts "
               "at 1: where does range() start?"),
    Wrong("mixture_weights", "divides_by_j", severity=MINOR,
          edits={NORMALISED: "[w / (1 - kept**j) for j, w in enumerate(weights, 1)]"},
          hint="Each weight has a denominator of its own. The formula's has i, not j."),
    Wrong("mixture_weights", "open_denominator", severity=MINOR,
          edits={"sum(weights)": "1 - kept**iteration"},
          hint="The denominator has lost its parentheses. How does Python read a / 1 - b?"),
    Wrong("mixture_weights", "sum_moves", severity=MINOR,
          edits={f"return {NORMALISED}":
                     "for j in range(iteration): weights[j] /= sum(weights)\n    return weights"},
          hint="The total changes while you divide by it. When should it be worked out?"),
    Wrong("mixture_weights", "one_too_few", severity=MINOR,
          edits={"iteration + 1": "iteration", "sum(weights)": "(1 - kept**iteration)"},
          hint="The newest classifier has no weight. Where does range() stop?"),
    Right("mixture_weights", "as_in_the_paper", body="""
        b, i = learning_rate, iteration
        return b * (1 - b) ** (i - np.arange(1, i + 1)) / (1 - (1 - b) ** i)"""),
    Right("mixture_weights", "by_recursion", body="""
        weights = []
        for _ in range(iteration):
            weights = [(1 - learning_rate) * w for w in weights] + [learning_rate]
        return tuple(w / sum(weights) for w in weights)"""),
    Right("mixture_weights", "from_the_experts_schedule", body="""
        fades = [expert_probability(learning_rate, i) for i in range(iteration, 0, -1)]
        return list(np.array(fades) / sum(fades))"""),
]  # fmt: skip

OTHER_MISTAKES = [
    Wrong("collect_examples", "policies_swapped", severity=MAJOR,
          edits={", rollout, ": ", rollin, ", "rollin(state)": "rollout(state)"},
          hint="The roll-in and roll-out policies are swapped. Which one chooses the states, and "
               "which one gives the costs?"),
    Wrong("mixture_weights", "uniform", severity=MAJOR,
          edits={"learning_rate * kept ** (iteration - j)": "1"},
          hint="All the classifiers have the same weight. Line 20 favours the newer ones."),
    Wrong("expert_probability", "linear", severity=MAJOR,
          edits={POWER: "max(0, 1 - learning_rate * iterations_done)"},
          hint="p falls by a constant amount. It should decay by a constant factor."),
    Wrong("expert_probability", "constant", severity=MAJOR,
          edits={POWER: "kept_each_iteration if iterations_done else 1"},
          hint="p decays only once. It should decay by the same factor in every iteration."),
]  # fmt: skip

BANK = [*ROLLOUTS, *UPDATES, *RATES, *OTHER_MISTAKES]
