"""Given names that the English nickname table lacks. Words are written without accents."""

# A name, then its conventional short forms.
SHORT_FORMS = """
    alberto beto, antonio tono, concepcion concha conchita, consuelo chelo, dolores lola,
    eduardo lalo, enrique quique kike, ernesto neto, francisco paco pancho, graciela chela,
    guadalupe lupe lupita, guillermo memo, ignacio nacho, isabel chabela, jesus chuy chucho,
    jose pepe, luis lucho, manuel manolo, mercedes meche, roberto beto, rosario chayo charo,
    salvador chava, socorro coco, vicente chente,
    giuseppe beppe peppe, salvatore toto, francesco checco, vincenzo enzo,
    bridget bridie biddy, brid bridie, padraig paddy podge paudie, seamus shay, tadhg tadhgie,
    mairead maisie, margaret peig, siobhan shiv, wilhelmina billie, eugene gene,
    agnieszka aga, aleksandra ola, anna ania, barbara basia, hanna hania, jakub kuba, joanna asia,
    katarzyna kasia, krzysztof krzysiek, malgorzata gosia, tomasz tomek, wojciech wojtek,
    zbigniew zbyszek, zofia zosia,
    aleksandr sasha, dmitri dima, ekaterina katya, ivan vanya, maria masha, mikhail misha,
    natalia natasha, nikolai kolya, vladimir volodya,
    dimitrios mitsos, georgios yorgos, ioannis yannis, konstantinos kostas, spyridon spiros
"""

# Ordinary words that are often a child's name.
WORD_NAMES = """
    amber ash autumn basil brook colt daisy fern ginger hazel heather holly hunter iris ivy jade
    jasmine lily mason olive pearl piper poppy reed river robin rose rowan ruby sage scout sky
    tucker violet walker willow wren
"""
