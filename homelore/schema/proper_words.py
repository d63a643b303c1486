"""Words with a capital that name no person."""

# Nations, peoples and faiths. An ending can't tell them from names: Osian, Manish, Karim.
DEMONYMS = """
    afghan african albanian algerian american anglican angolan arab arabic argentine argentinian
    armenian asian australian austrian bahamian bajan bangladeshi basque belarusian belgian bengali
    bolivian bosnian brazilian british bulgarian cambodian cameroonian canadian caribbean catalan
    catholic chilean colombian cornish croatian cuban cypriot czech danish dominican dutch
    ecuadorian egyptian emirati english episcopalian eritrean estonian ethiopian european fijian
    filipina filipino finnish flemish french gambian georgian german ghanaian glaswegian greek
    guatemalan gujarati haitian hawaiian hindu hispanic honduran hungarian icelandic indian
    indonesian iranian iraqi irish israeli italian jamaican jewish jordanian kenyan korean kurdish
    latvian liberian libyan lithuanian lutheran macedonian malawian malaysian mauritian mexican
    moldovan mongolian mormon moroccan muslim namibian nepali nicaraguan nigerian norwegian
    orthodox pakistani palestinian panamanian paraguayan persian peruvian polish presbyterian
    protestant punjabi quaker romanian russian rwandan salvadoran samoan saudi scandinavian scottish
    serbian sicilian sikh singaporean slovak slovakian slovenian somali spanish swedish swiss syrian
    tamil tanzanian texan thai tibetan tongan trinidadian tunisian turkish ugandan ukrainian
    uruguayan vegan venezuelan welsh zambian zimbabwean
"""

# Makers of cars and household machines, less those that are given names too, such as Mercedes.
MAKES = """
    audi bmw buick chevrolet chevy chrysler citroen dacia fiat ford honda hyundai jeep lexus mazda
    mitsubishi nissan opel peugeot prius renault saab skoda subaru suzuki tesla toyota vauxhall
    volkswagen volvo vw bosch dyson hotpoint ipad iphone kindle macbook miele playstation roomba
    samsung xbox
"""
