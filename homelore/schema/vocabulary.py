"""A family's everyday terms: which mean the same, and which things add up instead of changing."""

BIRTHDAY, WEDDING, DEATH = "birthday", "wedding anniversary", "death anniversary"

# The first that has one of an occasion's words names it.
OCCASION_WORDS = {
    DEATH: "death died deceased memorial passing passed yahrzeit remembrance",
    BIRTHDAY: "birthday bday born birth birthdate dob",
    WEDDING: "wedding married marriage anniversary",
}
OCCASION_FILLER = "date day of the s away our my on"
DEADLINE_WORDS = "expiry expires expiration due renewal deadline ends end"

PERSON_TYPES = "person people human child adult baby relative friend man woman boy girl"
PET_TYPES = "pet animal"

# Each attribute on the left is also called by the names on the right.
ATTRIBUTE_SYNONYMS = {
    "shoe size": "shoes, feet, foot size, footwear, trainer size, sneaker size, boot size",
    "clothes size": "clothes, dress size",
    "address": "home, home address, residence, lives at, lives in, living, street address",
    "workplace": "employer, work, works at, works for, place of work, job, company",
    "job title": "occupation, profession, role, position, title",
    "class teacher": "teacher, school teacher, form teacher, form tutor, homeroom teacher",
    "school year": "grade, year, year level, year group, grade level, school grade",
    "pocket money": "allowance",
    "phone number": "phone, mobile, mobile number, cell, cell number, telephone",
    "wifi": "wifi network, wi-fi, wi-fi network, network, ssid, wireless network",
    "bedtime": "bed time, lights out",
    "food": "diet, eats, feed",
}
# Words that mean the same inside any attribute.
WORD_SYNONYMS = {
    "favourite": "favorite fave fav preferred",
    "colour": "color",
    "clothes": "clothing",
    "car": "vehicle",
    "doctor": "gp physician pediatrician paediatrician",
    "vet": "veterinarian",
    "babysitter": "sitter childminder nanny",
    "nursery": "daycare preschool creche",
    "bin": "rubbish garbage trash waste refuse",
    "medication": "medicine meds drug tablet pill prescription",
    "dose": "dosage",
    "cost": "price fee rate",
    "provider": "supplier company carrier",
    "code": "pin passcode combination",
    "food": "meal dinner dish",
    "film": "movie",
    "time": "schedule slot",
    "location": "place spot venue kept",
    "lesson": "class",
    "football": "soccer",
}
ATTRIBUTE_FILLER = "name current new latest usual regular family kids children"

# An attribute that ends in one of these holds many values at once...
MANY_VALUED = """
    allergy allergies allergic allergen intolerance intolerant sensitivity condition diagnosis
    illness injury surgery operation vaccination vaccine friend hobby interest activity sport club
    like love enjoy dislike hate avoid fear afraid scared phobia language speak skill talent
    instrument play pet child sibling nickname neighbour neighbor idea wish wishlist gift present
    achievement award milestone tradition restriction preference trip holiday vacation visited
    note memory quote trait
"""
# ...unless one of these singles a value out.
SINGLING_OUT = "best favourite favorite main current top next"
