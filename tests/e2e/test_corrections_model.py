"""Random payments, corrections and undos, against a plain model."""

import random
from collections import Counter

import pytest
from conftest import TRANSFERS
from fee_book import NOON, adjust


class Model:
    """What each entry's id stands for now, and what each correction found and left."""

    def __init__(self):
        self.live, self.imports, self.changes, self.undone = {}, [], {}, set()

    def balances(self):
        sums = Counter()
        for payer, payee, amount in filter(None, self.live.values()):
            sums.update({payer: -amount, payee: amount})
        return {name: amount for name, amount in sums.items() if amount}

    def apply(self, name, wanted, subject=None):
        self.changes[name] = (
            subject,
            {key: (self.live.get(key), value) for key, value in wanted.items() if self.live.get(key) != value},
        )
        self.live |= wanted

    def can_undo(self, name):
        subject, change = self.changes[name]
        later = list(self.changes)[list(self.changes).index(name) + 1 :]
        is_latest = not subject or all(self.changes[other][0] != subject or other in self.undone for other in later)
        return (
            name not in self.undone and is_latest and all(self.live[key] == left for key, (_, left) in change.items())
        )


@pytest.mark.parametrize("seed", range(2))
def test_random_payments_corrections_and_undos(book, seed):
    chance, model = random.Random(seed), Model()
    names = [f"a{i}" for i in range(5)]
    book.load("accounts", "id,currency,timezone,type\n" + "".join(f"{name},USD,UTC,asset\n" for name in names))
    book.add_users()
    pending, by_itself = [], set()

    def payment():
        return (*chance.sample(names, 2), chance.randrange(1, 10**6))

    def write(name, rows):
        return book.write(
            name, TRANSFERS + "".join(f"{key},{a},{b},{n},USD,{NOON}\n" for key, (a, b, n) in rows.items())
        )

    for step in range(70):
        name, action = (
            f"c{step}",
            chance.choice(
                ["pay", "adjust", "reverse", "move", "reverse-import", "replace-import", "undo", "undo", "old"]
            ),
        )
        number = chance.randrange(len(model.imports)) if model.imports else None
        if action == "pay" or number is None:
            rows = {f"t{step}-{i}": payment() for i in range(3)}
            book("import", "transfers", write(f"{len(model.imports)}.csv", rows))
            model.imports.append(dict(rows))
            model.live |= rows
            continue
        members = model.imports[number]
        key = chance.choice(list(members))
        args, wanted, subject = None, {}, None
        if action == "adjust":
            args, wanted = adjust(names[0], step), {name: ("house:adjustments:USD", names[0], step)}
        elif action in ("reverse", "move"):
            args, wanted = ("reverse", "--entry", key), {key: None} if model.live[key] else {}
            if action == "move" and wanted:
                payer, payee, amount = model.live[key]
                other = chance.choice([one for one in names if one not in (payer, payee)])
                args, wanted = (
                    ("move", "--entry", key, "--account", payee, "--to-account", other),
                    {key: (payer, other, amount)},
                )
            by_itself.add(key)
            # An older proposal, to be tried once things have moved on.
            if wanted and action == "reverse":
                book.propose(f"old{step}", *args)
                pending.append(f"old{step}")
        elif action == "reverse-import":
            args, subject, wanted = (
                (action, "--import", number + 1),
                number + 1,
                {key: None for key in members if model.live[key]},
            )
        elif action == "replace-import":
            rows = {
                key: chance.choice([model.live[key], payment(), None]) for key in members if key not in by_itself
            } | {f"n{step}": payment()}
            file = write("new.csv", {key: row for key, row in rows.items() if row})
            args, subject, wanted = (
                (action, "--import", number + 1, "--file", file),
                number + 1,
                dict.fromkeys(members) | rows,
            )
            members |= {f"n{step}": None}
        elif action == "undo" and model.changes:
            target = chance.choice(list(model.changes)[-6:])
            if model.can_undo(target):
                book.correct(name, "undo", target)
                model.live |= {key: found for key, (found, _) in model.changes[target][1].items()}
                model.undone.add(target)
            else:
                book.propose(name, "undo", target, status=2)
        elif pending:
            book.approve(pending.pop(), status=2)
        if args and wanted:
            book.correct(name, *args)
            model.apply(name, wanted, subject)
        elif args:
            book.propose(name, *args, status=2)
        # The file that first came is never posted again.
        book("import", "transfers", f"{number}.csv", status=None)
        assert {name: amount for name, amount in book.balances().items() if amount} == model.balances()
    book("verify")
