"""The stop words of each language. A stop word is no mention of a name that it resembles."""

STOP_WORDS = {
    "da": (
        "af at de den der det du en er et for fra han har hun i jeg kan man med men og om på sig skal som "
        "så til var vi"
    ),
    "de": (
        "aber als am an auch auf aus bei bin bis da das dass dem den der des die du ein eine einem einen "
        "einer er es für hat ich ihr im in ist man mit nach nicht noch nur ob oder sich sie sind so um und "
        "uns vom von vor war was wenn wer wie wir wird zu zum zur"
    ),
    "en": (
        "a about after all also am an and any are as at be been before being both but by can could did do "
        "does doing down each even ever for from had has have having he her here hers him his how i if in "
        "into is it its just may me might more most much must my no nor not now of off on once one only or "
        "other our ours out over own same shall she should since so some such than that the their theirs "
        "them then there these they this those through to too under until up upon us very was we were what "
        "when where which while who whom whose why will with would yes yet you your yours"
    ),
    "es": (
        "a al como con de del el ella en era es esta este ha la las le lo los más me mi no o para pero por "
        "que se si sin sobre son su sus un una y ya"
    ),
    "fi": (
        "ei että he hän ja jo joka jos kuin kun me minä mitä mutta myös ne niin nyt oli olla on ovat se sen "
        "sinä tai te tämä vai vain voi"
    ),
    "fr": (
        "a à au aux avec ce ces cette d dans de des du elle en est et il ils je l la le les leur mais me "
        "mes ne nous on ont ou par pas pour qu que qui sa sans se ses son sont sur un une vous"
    ),
    "it": (
        "a al alla che chi come con da dei del della di e è gli ha i il in io la le lo ma mi nel non o per "
        "più se si sono su tra un una"
    ),
    "nl": (
        "aan als bij dan dat de die dit door een en er had heeft het hij ik in is je maar met naar niet of "
        "om ook op te tot uit van voor was wat we ze zijn"
    ),
    "no": (
        "av de den der det du en er et for fra han har hun i jeg kan man med men og om på seg skal som så "
        "til var vi å"
    ),
    "pt": (
        "a ao as com como da das de do dos e é ela ele em era eu foi mais mas me na não no nos o os ou para "
        "por que se sem seu sua um uma"
    ),
    "sv": (
        "att av de den det du där en ett från för han har hon i jag kan man med men och om på sig ska som "
        "så till var vi är"
    ),
}
