"""Words that name no topic.

The published English and Spanish lists also hold words such as computer, research, ai and trabajo, so these
have function words and the lightest verbs only. Spanish words that are English nouns, such as son, are left
out.
"""

from functools import cache

from stopwordsiso import stopwords

_ENGLISH = """
a an the this that these those some any each every either neither no all both few many much more most less
least other others another such own same several enough i me my mine myself we our ours ourselves us you your
yours yourself yourselves he him his himself she her hers herself it its itself they them their theirs
themselves one ones who whom whose which what whatever whoever someone somebody something anyone anybody
anything everyone everybody everything nobody nothing none am is are was were be been being have has had
having do does did doing done can cannot could may might must shall should will would ought i'm i've i'll i'd
we're we've we'll we'd you're you've you'll you'd he's he'll he'd she's she'll she'd it's it'll they're
they've they'll they'd that's there's here's what's who's where's how's let's isn't aren't wasn't weren't
hasn't haven't hadn't doesn't don't didn't can't couldn't mustn't shouldn't won't wouldn't ain't im ive dont
didnt doesnt isnt cant wont thats youre s t d ll m re ve u ur about above across after against along amid
among around as at before behind below beside besides between beyond by despite down during except for from in
inside into like near of off on onto out outside over per since than through throughout till to toward towards
under unless until up upon versus via vs with within without and but or nor so yet if because although though
while whether whereas however therefore thus here there where when why how then now again ago already also
always almost away back else even ever just maybe never not often once only perhaps quite rather really soon
still too very well yes oh ok okay get gets got getting go goes going gone went come comes came coming make
makes made making take takes took taken taking give gives gave given say says said saying tell tells told let
put see seen saw know knows knew think thought want wants wanted need needs look looks seem seems keep called
use used using new good best first last next two three way thing things lot rt amp
"""
_SPANISH = """
el la lo los las un una uno unos unas al del este esta esto estos estas ese esa eso esos esas aquel aquella
aquello algún alguna alguno algunos algunas ningún ninguna ninguno cada todo toda todos todas otro otra otros
otras mismo misma mismos mucho mucha muchos muchas poco poca pocos tanto tanta tan más mas menos muy yo tú tu
tus él ella ellos ellas usted ustedes vos nosotros nosotras vosotros te se nos os le les mi mí mis ti su sus
mío mía tuyo suyo nuestro nuestra nuestros nuestras vuestro conmigo contigo algo alguien nada nadie que qué
quien quién quienes cual cuál cuales cuyo como cómo cuando cuándo donde dónde cuanto cuánto ante bajo con
contra de desde durante en entre hacia hasta para por según sin sobre tras y e o ni pero sino aunque porque
pues si sí mientras entonces aquí acá ahí allí allá ahora antes después luego ya aún aun todavía siempre nunca
también tampoco solo sólo así bien casi vez veces q d x ser soy eres es somos era eran fue fueron fui sido
siendo será serán sería estar estoy estás está estamos están estaba estaban estado haber has ha hemos han hay
había hubo haya tener tengo tienes tiene tenemos tienen tenía hacer hago hace hacen hizo hecho puedo puede
pueden ir voy vas va vamos van decir dice dijo ver dar da
"""


@cache
def stop_words() -> frozenset[str]:
    return frozenset([*_ENGLISH.split(), *_SPANISH.split(), *stopwords("zh")])
