"""Whole notes in many voices, model-written. All are from Wednesday 4 March 2026."""

import pytest

from homelore.schema.vocabulary import BIRTHDAY, DEATH, WEDDING
from tests.support.dated_notes import days_in, read, table

BIRTHDAYS = table("""
    Shane hits 52 on Friday and wants no fuss => Shane 1974-03-06
    Otis makes 9 tomorrow, cake is ordered => Otis 2017-03-05
    We have a teenager as of today. Niamh slept until noon. => Niamh 2013-03-04
    I am the mother of a 10-year-old as of today, well done Otis => Otis 2016-03-04
    Niamh enters her teens tomorrow => Niamh 2013-03-05
    Niamh is legally an adult as of today => Niamh 2008-03-04
    Otis is into double figures today => Otis 2016-03-04
    Isla is a whole year old today => Isla 2025-03-04
    Shane is half a century old today => Shane 1976-03-04
    Shane celebrated 40 years on the planet yesterday => Shane 1986-03-03
    Another lap of the sun for Shane today => Shane 03-04
    Orla completed her 41st trip around the sun yesterday => Orla 1985-03-03
    Shane is another year older today => Shane 03-04
    Many happy returns to Deirdre => Deirdre 03-04
    Nine candles on Otis's cake tonight => Otis 2017-03-04
    The birthday boy is 9 today. Otis got a bike. => Otis 2017-03-04
    18. Old enough to vote and Dad still checks my homework => me 2008-03-04
    Seventy-six today. Orla baked a cake and I had two slices. => me 1950-03-04
    Visa form: Maeve Ann Doyle, 14/06/1951, retired => Maeve Ann Doyle 1951-06-14
    Happy birthday to my little sister Bea, last baby of 1988 => Bea 1988-03-04
    Bea's birthday is 2 June. She's a 1988 model. => Bea 1988-06-02
    Bea's birthday is 2 June, she is vintage 1988 => Bea 1988-06-02
    The date for Otis's birthday is 14 March => Otis 03-14
    Orla had a girl this morning, Isla Maeve, after her gran. 7lb 2oz => Isla Maeve 2026-03-04
    Baby Isla joined the family this morning, 7lb 2oz => Isla 2026-03-04
    Himself is fifty on Saturday. Mammy is 81 tomorrow. => my husband 1976-03-07, Mammy 1945-03-05
    Orla turns seventy on the 20th => Orla 1956-03-20
    Shane's birthday is the 12th of May not the 21st => Shane 05-12
    Shane's birthday: I wrote 21 May, should be 12 May => Shane 05-12
    Otis blew out seven candles tonight => Otis 2019-03-04
    Niamh is officially a teen today => Niamh 2013-03-04
    Paulo completes 31 today => Paulo 1995-03-04
    Luana makes three years tomorrow => Luana 2023-03-05
    61 years young today. Pop concert later => me 1965-03-04
    Six candles on the cheesecake today for Otis => Otis 2020-03-04
    Seven years of Otis today. He arrived in a snowstorm. => Otis 2019-03-04
    Deirdre is a Valentine's baby => Deirdre 02-14
    Wade was born on Halloween night of 1968 => Wade 1968-10-31
    Wade's birthday is 9 June and he's 1968 vintage => Wade 1968-06-09
    Today is birthday of my father. 71. => my father 1955-03-04
    Mother-in-law's birthday is 9 June => Mother-in-law 06-09
    Wished Wade happy birthday and got a blank look. The real one is 9 June. => Wade 06-09
    The vet says Ranger is fine, he has an official birthday! 9 June 2020. => Ranger 2020-06-09
    A boy for Orla! Born last night. They're calling him Francis, Frank for short.
        => Frank 2026-03-03
    Cillian made the double figures today, God help us => Cillian 2016-03-04
    Saoirse was seven yesterday and sure she's already planning eight => Saoirse 2019-03-03
    Granny Nuala was born on Stephen's Day 1944 above in Mayo => Granny Nuala 1944-12-26
    Our Padraig will be 21 on the 14th of June, please God => Padraig 2005-06-14
    Well y'all, Colt is officially a teenager as of today. => Colt 2013-03-04
    Memaw turns 90 come Sunday and she's fixin to outlive us all => Memaw 1936-03-08
    Wade's birthday is the Fourth of July so he thinks the fireworks are his => Wade 07-04
    Sweet sixteen for Kaylee today! => Kaylee 2010-03-04
    Our mare Juno was foaled April 22, 2014 at the Miller place => Juno 2014-04-22
    Otis is 8. Balloons all down the stairs. => Otis 2018-03-04
    That baby is eleven years old today. Love you Niamh. => Niamh 2015-03-04
    Took kolaches in since it's Wade's birthday, he's 47 and acting 12 => Wade 1979-03-04
    Ranger's 6 today. Liver cake. => Ranger 2020-03-04
    The birthday girl got pancakes. Aoife is four. => Aoife 2022-03-04
    Sang happy birthday to Abuela this morning, 82 and sharp as a tack => Abuela 1944-03-04
    Rang Deirdre for her birthday today. 52. => Deirdre 1974-03-04
    Twins are 10 today! => the twins 2016-03-04
    Eoin came along on 5 May 2016 => Eoin 2016-05-05
    Mateo made his appearance at 3:12 this morning, 8 lbs 1 oz => Mateo 2026-03-04
    Deirdre's birthday, for the record, is 12 June and she was born in '74 => Deirdre 1974-06-12
    Ray's real birthday isn't June 6 like we thought. It's June 16, 1958. => Ray 1958-06-16
    Wade hit 50 today. Black balloons. => Wade 1976-03-04
    Eoin is after turning nine today => Eoin 2017-03-04
    Boone turned 12 and we took him for brisket => Boone 2014-03-04
    Today is Ananya's 6th birthday, we distributed sweets in her class => Ananya 2020-03-04
    Rohan completes 18 on 9th April => Rohan 2008-04-09
    Paati's date of birth as per Aadhaar is 15-08-1947 => Paati 1947-08-15
    Kindly note Vikram's birthday is coming on 21st of this month => Vikram 03-21
    Meera was blessed with a baby boy yesterday. Named Advait. 3.1 kg. => Advait 2026-03-03
    Ishaan became five today => Ishaan 2021-03-04
    jaz bday 19 oct dont forget => jaz 10-19
    17 today!! got a skateboard lol => me 2009-03-04
    my bday is nov 1 aka the day after halloween => me 11-01
    kofis birthday is the day after halloween => kofis' 11-01
    omg priya turns 18 tmr => priya 2008-03-05
    hanging out with tariq from band. his bday is sept 12 => tariq 09-12
    finally 16 today and dad got me a guitar => me 2010-03-04
    um so remind me that Lena's birthday is uh the twenty second of May => Lena 05-22
    okay so Felix is going to be three on the ninth of April => Felix 2023-04-09
    note to self Harriet was born june fifth nineteen eighty four => Harriet 1984-06-05
    I was born, so my mother always said, in a snowstorm, the 9th of January 1947. => me 1947-01-09
    My dear Edith would have been 88 today. I put freesias in her vase. => Edith 1938-03-04
    Little Wilf has a birthday on the 2nd of August, when he will be six. => Little Wilf 2020-08-02
    Telephoned Arthur, who is 84 today and deaf as a post. => Arthur 1942-03-04
    Would have been Dad's 90th. Had a pint for him. => Dad 1936-03-04
    Shane's birthday. 44. Socks again. => Shane 1982-03-04
    Six years old today, our Niamh. => Niamh 2020-03-04
    Four candles for Otis today => Otis 2022-03-04
    Big Rab's sixty the day and still on the tools => Big Rab 1966-03-04
    Orla is 70 today (4 March 1956) => Orla 1956-03-04
    Orla had a girl last night! Isla Rose, 7lb 2oz. => Isla Rose 2026-03-03
    He's here! Fintan James, 3.6 kg, at ten past four this morning. => Fintan James 2026-03-04
    Shane and Orla's son Fintan was born yesterday => Fintan 2026-03-03
    Five years ago today I was in labour. Happy birthday Otis. => Otis 2021-03-04
    Nine years ago today Niamh made me a mum => Niamh 2017-03-04
    Party tonight for Shane, though he's not 40 until 19 March => Shane 1986-03-19
    Otis has a new friend, Kwame. His birthday is 2 June. => Kwame 06-02
    Niamh turns 9 on Australia Day => Niamh 2018-01-26
    Deepak turns 60 on Republic Day, 26 January => Deepak 1967-01-26
    Maeve's birthday is nearly here, 9 March => Maeve 03-09
    Rang Shane too early. Maeve's birthday is 9 June, not the 6th. Born 1951. => Maeve 1951-06-09
    Sent the card too soon. Maeve's is the 19th of June, not the 9th. => Maeve 06-19
    DOBs: Otis 03/05/2018, Niamh 23/08/2015 => Otis 2018-05-03, Niamh 2015-08-23
    The big 5-0 for Shane today => Shane 1976-03-04
    Otis's 8th today, dinosaur cake => Otis 2018-03-04
    Cake for Orla, 34 today => Orla 1992-03-04
    Otis woke us at five to announce that he is now 6. Happy birthday, monster. => Otis 2020-03-04
    Niamh shares a birthday with Shakespeare, 23 April => Niamh 04-23
    The vet reckons Ziggy was born around Easter so we've made his birthday 1 April => Ziggy 04-01
    My goddaughter Aoife (born 2 Feb 2019) loves horses => Aoife 2019-02-02
    Passport form: Otis Brennan, 3 May 2018, born in Leeds => Otis Brennan 2018-05-03
    Otis is a leap day baby, 2020 => Otis 2020-02-29
""")

WEDDINGS = table("""
    Twelve years since the altar, to the day. => me 2014-03-04
    Twelve years today since "I do" => me 2014-03-04
    We said I do on 5 May 2012 => me 2012-05-05
    Eight years of wedded bliss today => me 2018-03-04
    Shane made an honest woman of Orla yesterday => Shane 2026-03-03, Orla 2026-03-03
    Shane and Orla became husband and wife on 5 May 2012 => Shane 2012-05-05, Orla 2012-05-05
    Dinner with Maeve and Tom for their ruby wedding, forty years today
        => Maeve 1986-03-04, Tom 1986-03-04
    Orla and Shane eloped! Town hall in Sligo on 04/03/2026. => Orla 2026-03-04, Shane 2026-03-04
    Nine years since Sligo, this very day. I said I do and it poured. => me 2017-03-04
    Ten years married to this eejit today. => me 2016-03-04
    Luis and I said our vows on October 16, 1999 => Luis 1999-10-16, me 1999-10-16
    Thirty years married today and he still can't work the oven => me 1996-03-04
    Me and Wade got hitched June 12, 2004 in Lubbock => me 2004-06-12, Wade 2004-06-12
    Today is our 25th marriage anniversary, went to the temple => me 2001-03-04
    Edith and I were wed on the 3rd of September 1960 => Edith 1960-09-03, me 1960-09-03
    Ten years ago today I walked down the aisle in borrowed shoes => me 2016-03-04
    Orla and Shane, five years married today => Orla 2021-03-04, Shane 2021-03-04
    Our anniversary is 20 August. 2016, that was. => me 2016-08-20
    Twenty years ago today I married my best friend => me 2006-03-04, my best friend 2006-03-04
    Orla and Shane celebrate 40 years of marriage on 2 May => Orla 1986-05-02, Shane 1986-05-02
    Our wedding anniversary, 20 August (2016), never forget it again => me 2016-08-20
""")

DEATHS = table("""
    Tom Doyle left us on 9 May 2011. Lit a lamp for him. => Tom Doyle 2011-05-09
    Kolache is made. Aunt Bea had her own way. We lost her June 9, 2015, RIP.
        => Aunt Bea 2015-06-09
    Daddy's a year dead today. Mass at ten. => Daddy 2025-03-04
    It's four years today that Mammy died => Mammy 2022-03-04
    Papaw went to be with the Lord on May 2, 2011 => Papaw 2011-05-02
    Thatha expired on 11th July 2009, we do the rites every year => Thatha 2009-07-11
    2 yrs since nana died today. miss her => nana 2024-03-04
    Grandad slipped away at six this morning, in his sleep => Grandad 2026-03-04
    My late husband Mossie passed on 2 November 2015 => Mossie 2015-11-02
    Five years without Mum. Wore her scarf. => Mum 2021-03-04
    I lost my Edith on the 30th of October 2018 and I think of her daily => Edith 2018-10-30
    Had to have Ziggy put to sleep today. Heartbroken. => Ziggy 2026-03-04
    Three years to the day since Dad died => Dad 2023-03-04
    Dad's been gone ten years today => Dad 2016-03-04
    Lit a candle for Mum, who died on this day in 2015 => Mum 2015-03-04
    Six years today. Took roses to Dad's grave. => Dad 2020-03-04
""")

OTHERS = table("""
    Shane is three years sober to the day => Shane 2023-03-04 sobriety anniversary
    We moved here on 3 May 2019 and we mark it every year => me 2019-05-03 yearly date (moved here)
    Today I became a citizen. Cake on this date every year.
        => me 2026-03-04 yearly date (became a citizen)
    Six years today since my transplant. I climb a hill every 4 March.
        => me 2020-03-04 yearly date (since my transplant)
    It's Nikos's name day same as every 6 December => Nikos 12-06 name day
    Shane is three years sober today => Shane 2023-03-04 sobriety anniversary
    We adopted a dog today and named her Juno. Gotcha day! => Juno 2026-03-04 adoption day
    It's Eleni's name day, so there were pastries => Eleni 03-04 name day
    Ziggy came home from the shelter on 2 April 2021, his gotcha day
        => Ziggy 2021-04-02 adoption day
""")

NO_DATE = """
    Bowling for Otis's birthday is on 14 March
    Otis hit 50 today, not out
    It hits 38 tomorrow
    We have a teenager from Monday, Pierre is staying on the exchange
    Passport renewal: Maeve Doyle, 14/06/2019, date issued
    Passport form was left in Leeds, 14 June 2019
    14. Buy milk
    Ten years since Orla's wedding, to the day
    Ten years since the registry office closed, to the day
    Shane feels another year older after that hike today
    Married 12 years and he still can't find the dishwasher
    Ever since Otis turned 9 he wants a phone
    Otis turned 9 last summer
    Otis has turned 9 so he needs a new passport
    Shane turned 40 and 50 came soon after, as he tells it every Christmas Eve
    Two years without a holiday.
    It's been two years since Dad died and the shed is still full
    Ten years ago today we moved into this house
    Ten years ago today I was bridesmaid at Orla's wedding
    Ten years ago today I walked Niamh down the aisle
    5 today! Where does the time go
    40 today. Shane made pancakes.
    She's 5 today! Shane made the cake.
    38 today, stayed in the shade
    Otis had 5 pounds 50 left today
    Orla had the vet out today, Ziggy is 4.2 kg
    Shane had a curry last night and put on 4 lbs
    Baby Isla had her jabs today
    Baby Isla arrived at nursery late today
    Orla is here today with baby Isla
    Shane's passport expired on 1 March, found out at the hospital
    Orla passed at the second attempt today, 3 years since her first lesson
    Otis's birthday list is long. Dentist, 3 April.
    Need ideas for Otis's birthday, dentist is 3 April
    Tom's birthday. Must think of something.
    Otis is 7 and loves a cake
    Maeve's birthday is 19 June, no the 9th
    It's been one year today since we met Orla
    Dad's anniversary Mass is on Sunday, then the grave
    Need birthday present ideas for Otis. He's 7.
    Rent is 90 today
    Otis came along on Sunday
    Otis came 3rd today
    Otis completed 40 today, lengths I mean
    Asked about Otis's birthday present. The right one is on Friday's van.
    Five years of Netflix today and a new card
    Orla is busy. She has a birthday on Saturday at the farm.
    We went to Spain on 3 May 2019. Every year we say we'll keep that date free.
    Otis got 10 today in spelling
    Orla's is on 9 June, not the 6th, the dentist rang
    Otis was 9 the day we moved
    Shane was born in Cork. Moved here, 3 May 2020.
    Grandad died in Leeds. The funeral is Monday, 9 March.
    Mamá cumple 70 el 14 de junio
    Papa est né le 3 mai 1950
    Oma wordt vandaag 80, geboren 4 maart 1946
""".strip().split("\n")

UNREAD = """
    DOBs: Otis 03/05/2018, Niamh 02/08/2015
    Got the keys today. We'll have champagne on this date every year.
    Orla had a girl last night, 7lb 2oz, no name yet
""".strip().split("\n")


@pytest.mark.parametrize(
    ("text", "expected", "occasion"),
    [
        *((*row, BIRTHDAY) for row in BIRTHDAYS),
        *((*row, WEDDING) for row in WEDDINGS),
        *((*row, DEATH) for row in DEATHS),
        *((*row, None) for row in OTHERS),
    ],
)
def test_a_date_is_read_in_any_voice(text, expected, occasion):
    assert days_in(text, occasion) == expected


@pytest.mark.parametrize("text", NO_DATE)
def test_a_near_miss_gives_no_date(text):
    assert days_in(text.strip()) == ""


@pytest.mark.parametrize("text", UNREAD)
def test_a_date_that_is_half_told_is_unread(text):
    assert days_in(text.strip()) == ""
    assert read(text.strip()).unread
