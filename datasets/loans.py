"""The sample log of loan applications. `python -m datasets.loans` writes it as CSV and XES."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element, SubElement, indent, tostring

# Either activity is harmless by itself, and so is the reverse order.
SLOW_FRAGMENT = "Request documents -> Check fraud"

FIRST_MORNING = datetime(2024, 1, 8, 8, tzinfo=UTC)  # a Monday
HOUR = 3600
DAY = 9 * HOUR  # a case's clock counts office seconds

# Who performs an activity, and its typical minutes. Zero makes an instant.
ACTIVITIES = {
    "Submit": ("portal", 0),
    "Screen": ("clerk", 15),
    "Request documents": ("clerk", 10),
    "Check credit": ("analyst", 50),
    "Verify income": ("clerk", 80),
    "Check fraud": ("analyst", 60),
    "Assess risk": ("analyst", 45),
    "Call customer": ("agent", 12),
    "Create offer": ("clerk", 20),
    "Send offer": ("portal", 0),
    "Approve": ("manager", 10),
    "Reject": ("manager", 0),
    "Cancel": ("agent", 0),
    "Pay out": ("portal", 0),
}
STAFF = {"portal": 1, "clerk": 12, "analyst": 5, "agent": 6, "manager": 3}
TYPICAL_AMOUNTS = {"car": 14_000, "home": 28_000, "debt": 11_000, "study": 7_000}


@dataclass(frozen=True, order=True)
class Instance:
    start: int
    end: int
    activity: str
    resource: str


@dataclass
class Case:
    case_id: str
    attributes: dict[str, int | str]
    random: Random
    clock: int
    instances: list[Instance] = field(default_factory=list)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def about(self, seconds: float) -> int:
        return 1 + round(seconds * self.random.lognormvariate(0, 0.45))

    def wait(self, seconds: float) -> None:
        self.clock += self.about(seconds)

    def record(self, activity: str, start: int) -> None:
        """Add an instance that ends now."""
        role, _ = ACTIVITIES[activity]
        resource = f"{role}-{self.random.randint(1, STAFF[role]):02}"
        self.instances.append(Instance(start, self.clock, activity, resource))

    def do(self, *activities: str, after: float = 2 * HOUR) -> None:
        for activity in activities:
            self.wait(after)
            start = self.clock
            if minutes := ACTIVITIES[activity][1]:
                self.wait(60 * minutes)
            self.record(activity, start)

    def overlap(self, moves: list[str]) -> None:
        """Interleave work: an activity starts at its first mention and ends at its second."""
        self.wait(2 * HOUR)
        started: dict[str, int] = {}
        for activity in moves:
            self.wait(20 * 60)
            if activity in started:
                self.record(activity, started.pop(activity))
            else:
                started[activity] = self.clock


def raise_doubts(case: Case, slow: bool) -> None:
    if slow:
        # Documents that look forged join a long queue at the fraud desk.
        case.do("Request documents")
        case.wait(12 * DAY)
        case.do("Check fraud")
    elif case.chance(0.09):
        case.do("Request documents")
    elif case.chance(0.05):
        case.do("Check fraud")
    elif case.chance(0.04):
        case.do("Check fraud", "Request documents")


def run_checks(case: Case) -> None:
    credit, income, fraud, call = "Check credit", "Verify income", "Check fraud", "Call customer"
    if case.chance(0.04):
        # A chain of overlaps that no cut can split: a fall-through.
        case.overlap([credit, income, credit, fraud, income, call, fraud, call])
    else:
        checks = [credit, income, fraud] if case.chance(0.12) else [credit, income]
        case.overlap([move for _ in range(2) for move in case.random.sample(checks, len(checks))])


def make_offer(case: Case) -> None:
    call, create, send = "Call customer", "Create offer", "Send offer"
    if case.chance(0.3):
        case.do(create, send, after=HOUR)
        return
    case.wait(2 * HOUR)
    start = case.clock
    case.do(create, send, after=3 * 60)
    case.wait(5 * 60)
    case.record(call, start)


def settle(case: Case) -> None:
    if case.chance(0.16):
        case.do(*["Call customer"] * case.random.choice([1, 2, 2, 3, 4]), after=DAY / 3)
    if case.chance(0.13):
        case.do("Cancel", after=DAY)
    elif case.chance(0.025):
        case.do(*case.random.choice([["Pay out"], ["Pay out", "Approve"]]))  # against the rules
    else:
        case.do("Approve", "Pay out", after=DAY / 2)
        if case.chance(0.008):
            case.do("Pay out")  # against the rules


def handle(case: Case) -> None:
    case.do("Submit", "Screen")
    if case.chance(0.09):
        case.do("Reject")
        return
    # The slow fragment has two places, so that no neighbour marks the same cases.
    slow, early = case.chance(0.19), case.chance(0.5)
    raise_doubts(case, slow and early)
    run_checks(case)
    if not case.chance(0.01):  # to skip it is against the rules
        case.do("Assess risk")
    while case.chance(0.07):
        case.do("Verify income", "Assess risk")
    raise_doubts(case, slow and not early)
    if case.chance(0.17):
        case.do("Reject", after=DAY)
        return
    make_offer(case)
    while case.chance(0.08):
        case.do("Create offer", "Send offer")
    settle(case)


def generate(count: int = 450, seed: int = 1) -> list[Case]:
    random = Random(seed)
    arrivals = sorted(random.randrange(120 * DAY) for _ in range(count))
    cases = []
    for number, arrival in enumerate(arrivals, 1):
        [purpose] = random.choices(list(TYPICAL_AMOUNTS), [4, 3, 2, 1])
        attributes: dict[str, int | str] = {
            "amount": 100 * round(TYPICAL_AMOUNTS[purpose] * random.lognormvariate(0, 0.5) / 100),
            "channel": random.choices(["web", "branch", "broker"], [6, 3, 1])[0],
            "region": random.choice(["north", "east", "south", "west"]),
            "purpose": purpose,
        }
        case = Case(f"L{number:03}", attributes, random, arrival)
        handle(case)
        cases.append(case)
    return cases


def timestamp(office_seconds: int) -> str:
    days, seconds = divmod(office_seconds, DAY)
    weeks, weekday = divmod(days, 5)
    moment = FIRST_MORNING + timedelta(weeks=weeks, days=weekday, seconds=seconds)
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def write_csv(cases: list[Case], path: Path) -> None:
    rows = [
        {
            "case_id": case.case_id,
            "activity": instance.activity,
            "start_time": timestamp(instance.start),
            "end_time": timestamp(instance.end),
            "resource": instance.resource,
            **case.attributes,
        }
        for case in cases
        for instance in sorted(case.instances)
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def lifecycle_events(case: Case) -> Iterator[tuple[int, str, Instance]]:
    for instance in case.instances:
        if instance.start < instance.end:
            yield instance.start, "start", instance
        yield instance.end, "complete", instance


def write_xes(cases: list[Case], path: Path) -> None:
    standard = "http://www.xes-standard.org/"
    log = Element("log", {"xes.version": "1.0", "xmlns": standard})
    extensions = {
        "concept": "Concept",
        "lifecycle": "Lifecycle",
        "org": "Organizational",
        "time": "Time",
    }
    for prefix, name in extensions.items():
        SubElement(log, "extension", name=name, prefix=prefix, uri=f"{standard}{prefix}.xesext")
    for case in cases:
        trace = SubElement(log, "trace")
        for key, value in {"concept:name": case.case_id, **case.attributes}.items():
            tag = "int" if isinstance(value, int) else "string"
            SubElement(trace, tag, key=key, value=str(value))
        for moment, transition, instance in sorted(lifecycle_events(case)):
            event = SubElement(trace, "event")
            SubElement(event, "string", key="concept:name", value=instance.activity)
            SubElement(event, "string", key="lifecycle:transition", value=transition)
            SubElement(event, "string", key="org:resource", value=instance.resource)
            SubElement(event, "date", key="time:timestamp", value=timestamp(moment))
    indent(log)
    path.write_bytes(gzip.compress(tostring(log, "UTF-8", xml_declaration=True), mtime=0))


def write(folder: Path) -> None:
    cases = generate()
    write_csv(cases, folder / "loans.csv")
    write_xes(cases, folder / "loans.xes.gz")


if __name__ == "__main__":
    write(Path(__file__).parent)
