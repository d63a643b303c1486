"""What the family writes and asks. Each `{slot}` is filled from WORDS or from the cast."""

from faker.providers.job.en_US import Provider as Jobs
from faker.providers.lorem.en_US import Provider as English


def _each(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",")]


WORDS: dict[str, list[str]] = {
    "food": _each("""lasagne, dal, pancakes, mushroom risotto, fish pie, dumplings, leek soup,
        tacos, banana bread, porridge, falafel, roast chicken, ramen, rhubarb crumble, paella,
        flapjacks, gnocchi, jollof rice, omelette, mango sorbet, chilli, pierogi, sushi, scones"""),
    "hobby": _each("""swimming, chess, judo, piano, netball, pottery, climbing, choir, ballet,
        football, coding, violin, sailing, drama, badminton, knitting, skating, archery, yoga"""),
    "ailment": _each("""a sore throat, earache, a rash, a fever, a sprained ankle, hay fever,
        a migraine, toothache, a chesty cough, a stomach bug, back pain, eczema, a nosebleed"""),
    "remedy": _each("ibuprofen, antibiotics, an ice pack, antihistamine, rest, drops, physio"),
    "allergen": _each("peanuts, kiwi, penicillin, shellfish, sesame, latex, wasps, pollen, eggs"),
    "object": _each("""torch, tent, spare key, drill, raincoat, photo album, charger, sledge,
        picnic rug, stepladder, thermometer, sewing kit, helmet, telescope, cake tin, rucksack,
        extension lead, wetsuit, fairy lights, camera, hot water bottle, atlas, bike pump"""),
    "spot": _each("loft, shed, garage, hall cupboard, cellar, bottom drawer, car boot, pantry"),
    "subject": _each("maths, French, history, chemistry, art, geography, spelling, biology"),
    "feeling": _each("proud, nervous, exhausted, thrilled, grumpy, homesick, relieved, shy"),
    "weather": _each("pouring, sunny, freezing, foggy, blustery, sweltering, drizzly, mild"),
    "colour": _each("green, purple, orange, navy, yellow, red, teal, pink, silver, brown"),
    "when": _each("today, yesterday, last night, this morning, on Saturday, last week, at lunch"),
    "paper": _each("passport, driving licence, railcard, travel insurance, library card"),
    "size": [str(size) for size in range(24, 46)],
    "number": [str(number) for number in range(2, 400)],
    "year": [str(year) for year in range(2006, 2026)],
    "job": [job.lower() for job in Jobs.jobs if job.replace(" ", "").isalpha()],
    **{part: list(English.parts_of_speech[part]) for part in ("noun", "verb", "adjective")},
}

# By category.
HAPPENINGS = {
    "health": [
        "{who} woke up with {ailment} {when}, so we are trying {remedy}.",
        "Took {who} to {place} about {ailment}. They suggested {remedy} for {number} hours.",
        "{who} still has {ailment} and is too {feeling} for {hobby}",
    ],
    "school": [
        "{who} got {number} points in the {subject} quiz and was {feeling} about it.",
        "{who} is doing a {subject} project on the {adjective} {noun} with {other}.",
        "{other} says {who} should {verb} more in {subject}.",
    ],
    "food": [
        "{who} made {food} {when} and {other} had seconds.",
        "{who} won't touch {food} any more, says it tastes {adjective}",
        "The {food} at {place} was {adjective}. {who} wants to go back.",
    ],
    "home::storage": [
        "The {colour} {object} is in the {spot}, behind the {noun} box.",
        "{who} lent the {object} to {other} {when}.",
    ],
    "home::repairs": [
        "{thing} is making a {adjective} noise. {other} quoted £{number} to fix it.",
        "Warranty for {thing} is in the {spot}, bought from {place} in {year}.",
    ],
    "outings": [
        "{who} and {other} went to {place} {when}. It was {weather} and they saw a {noun}.",
        "{who} tried {hobby} at {place} and came home {feeling}.",
        "Parking at {place} is {adjective}, go early and bring the {object}",
    ],
    "pets": [
        "{pet} chewed the {object} {when} and {who} was {feeling}.",
        "{who} is teaching {pet} to {verb}. {pet} only wants {food}.",
    ],
    "moments": [
        '{who} asked {when}: "can a {noun} {verb}?"',
        "{who} had a long talk with {other} about the {noun} and whether to {verb}.",
        "Gift idea for {who}: a {colour} {object}, or anything to do with {hobby}.",
        "{other} told {who} a story about a {adjective} {noun} from {year}.",
        "{who} dreams of being a {job} one day",
    ],
}
ASIDES = [
    "It was {weather} all day and everyone was {feeling}.",
    "We need to {verb} the {noun} before the {noun} gets too {adjective}.",
    "Afterwards we had {food} and talked about the {adjective} {noun}.",
    "{other} thinks the {noun} is {adjective}, but I'd rather {verb} first.",
    "Next time take the {object} and leave {number} minutes for the {noun}.",
    "The best part was the {noun}, although the {noun} seemed {adjective}.",
    "Must ask at {place} how to {verb} a {noun}.",
]
# By attribute: the slot that holds its value, then ways to say it.
FACTS = {
    "shoe size": ("size", ["{who}'s shoe size is {value} now.", "{who} takes size {value} shoes"]),
    "favourite food": ("food", ["{who}'s favourite food is {value}.", "{who} loves {value} best"]),
    "favourite colour": ("colour", ["{who}'s favourite colour is {value} these days."]),
    "job": ("job", ["{who} works as a {value}.", "{who} has a new job as a {value}!"]),
    "hobby": ("hobby", ["{who} has taken up {value}.", "{who}'s main hobby is {value}."]),
}
# By label: the slot that holds its object, and how it is said.
RELATIONS = {
    "friend_of": ("other", "{who} is friends with {value}, they met through {hobby}."),
    "colleague_of": ("other", "{who} works with {value} on the {noun} team."),
    "works_at": ("place", "{who} works at {value} now."),
    "allergic_to": ("allergen", "{who} is allergic to {value}."),
}
QUESTIONS = [
    "What is {who}'s shoe size?",
    "what food does {who} like best",
    "When is {who}'s birthday?",
    "Is {who} allergic to anything?",
    "Where does {other} work?",
    "Who are {who}'s friends?",
    "Where did we put the {object}?",
    "Who borrowed the {object}?",
    "When did {who} last have {ailment}?",
    "what helped with {ailment}",
    "How is {who} getting on in {subject}?",
    "What did we think of {place}?",
    "Who fixed {thing} and what did it cost?",
    "What has {pet} chewed?",
    "present ideas for {who}",
    "What did {who} and {other} do together in {year}?",
    "When does {who}'s {paper} run out?",
    "{hobby}",
    "that story about the {adjective} {noun}",
    "What is the wifi password at the cottage by the {noun}?",
]
TAGS = _each("todo, funny, milestone, money, weekend, holiday, urgent, ideas, keepsake, routine")
