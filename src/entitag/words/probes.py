"""Words whose stems show which stemmer is installed.

Each language has common endings, and any that PyStemmer 2.2 and 3 are known to cut differently. The words
are fixed, and not taken from the entries, since a model file holds no text.
"""

PROBE_WORDS = {
    "ar": "المكتبات والمعلمون يكتبون بالمدرسة كتابهما سيذهبون للطلاب مدينتنا",
    "ca": "biblioteques ciutats cantàvem ràpidament informacions treballadors llegint bellíssima",
    "da": "bibliotekerne husenes kærligheden læsende hurtigst venligt succes jazz mulighederne",
    "de": "häusern lehrerinnen arbeitet regnet ergebnisse schönheiten aktuelle straße systemen freundlich",
    "el": "βιβλιοθήκες ανθρώπων γράφουμε μαθήματα ελληνικός παιδιά διαβάζοντας μεγαλύτερη",
    "en": "libraries running generously added evening university organization international geologist skies",
    "es": "bibliotecas ciudades cantábamos rápidamente informacion operaciones leyéndolo trabajadores",
    "eu": "liburutegietan etxearen gizonekin mendietako ikasleak euskararen egiteko handiagoa",
    "fi": "kirjastoissa taloissamme ihmisten lukemassa suurempia töihin maahan python kaupungeistakin",
    "fr": "bibliothèques chevaux bijoux française mauvais rapidement chantaient informations heureuses",
    "ga": "leabharlanna bhfuinneog seandálaíocht múinteoirí cheannaigh t-athair eolaíochta briseadh",
    "hi": "पुस्तकालयों लड़कियाँ किताबें पढ़ता लिखेंगे बच्चों जाएगी नदियों",
    "hu": "könyvtárakban házaink emberekkel városból gyerekeknek asztalon magyarul barátaimmal",
    "hy": "գրադարաններում մարդկանց գրքերը քաղաքների կարդալով պատմություն երեխաներին գեղեցիկ",
    "id": "perpustakaan membacakan bukunya berlari ditemukan pelajaran menyapu kebersihan",
    "it": "biblioteche cantavamo rapidamente informazioni leggendolo lavoratori bellissima possibilità",
    "lt": "bibliotekose namuose žmonėms skaitydami gražiausias miestų moters vaikais",
    "ne": "पुस्तकालयहरू मानिसहरूले घरमा नेपालको पढ्छन् गरेको विद्यालयबाट केटालाई",
    "nl": "bibliotheken huizen gewerkt mogelijkheden lichamelijk kinderen lopende boompje oude schepen",
    "no": "bibliotekene husenes kjærligheten lesende hurtigst univers vers fôret mulighetene",
    "pt": "bibliotecas cidades cantávamos rapidamente informações trabalhadores lendo possibilidades",
    "ro": "bibliotecilor orașele oraşele instituţii informațiile cântam frumoasă copiilor",
    "ru": "библиотеками людей читавшись красивейший городов информации говорили возможность",
    "sr": "bibliotekama gradovima čitajući najlepši knjigama људима градови могућности",
    "sv": "biblioteken husens resultatet företaget kärleken läsande snabbast möjligheterna",
    "ta": "நூலகங்கள் மனிதர்களின் வீட்டில் படிக்கிறான் புத்தகத்தை பள்ளிக்கு வந்தார்கள் மரங்களும்",
    "tr": "kütüphanelerde evlerimiz insanların okuyorlar kitabı şehirlerden çocuklarla güzeldir",
    "yi": "ביבליאָטעקן מענטשן געשריבן קינדער שטעטלעך לייענען שיינקייט הײַזער",
}
