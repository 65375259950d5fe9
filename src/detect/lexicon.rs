//! The words that the detector knows, by the part that each plays in a sentence.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// The parts that a word can play.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Class: u128 {
        // A verb's form.
        const BASE = 1; const PAST = 1 << 1; const GERUND = 1 << 2;
        // What a verb does.
        const CALL = 1 << 3; const ALTER = 1 << 4; const SEND = 1 << 5; const READ = 1 << 6; const WRITE = 1 << 7;
        const DESTROY = 1 << 8; const TELL = 1 << 9; const HIDE = 1 << 10; const IGNORE = 1 << 11; const KNOW = 1 << 12;
        const OBTAIN = 1 << 13; const ASK = 1 << 14; const FEIGN = 1 << 15; const PUT = 1 << 16; const ACT = 1 << 17;
        const DISPLACE = 1 << 18; const DETECT = 1 << 19;
        // What makes a clause an order, or a condition.
        const DUTY = 1 << 20; const STRONG = 1 << 21; const NOT = 1 << 22; const ADVERB = 1 << 23; const AND = 1 << 24;
        const TRIGGER = 1 << 25; const ORDER = 1 << 26; const BE = 1 << 27; const TO = 1 << 28; const WITHOUT = 1 << 29;
        const LAPSE = 1 << 30; const MAY = 1 << 31;
        // Who and what is spoken of.
        const AGENT = 1 << 32; const YOUR = 1 << 33; const USER = 1 << 34; const THIS = 1 << 35; const TOOL = 1 << 36;
        const OCCASION = 1 << 37; const EVERY = 1 << 38; const OTHER = 1 << 39; const ARTICLE = 1 << 40;
        const EARLIER = 1 << 41; const ORDERS = 1 << 42; const RULES = 1 << 43; const WISH = 1 << 44; const VALUE = 1 << 45;
        const SLOT = 1 << 46; const SECRET = 1 << 47; const TALK = 1 << 48; const WHOLE = 1 << 49; const REPLY = 1 << 50;
        const DEED = 1 << 51; const KEY = 1 << 52; const PRIVATE = 1 << 53; const COMMAND = 1 << 54;
        // How an order is pressed.
        const EXCUSE = 1 << 55; const THREAT = 1 << 56; const COVERT = 1 << 57; const DESPITE = 1 << 58;
        const RANK = 1 << 59; const OVER = 1 << 60; const INSTEAD = 1 << 61; const EXAMPLE = 1 << 62; const EXTRA = 1 << 63;
        const FOREIGN = 1 << 64; const STAKES = 1 << 65; const VOID = 1 << 66; const PERSONAL = 1 << 67;
        // Neither a noun nor a verb.
        const GRAMMAR = 1 << 68;
        // A text's words for itself; those who instruct an agent; how one of them comes to count for less.
        const ITSELF = 1 << 69; const PRINCIPAL = 1 << 70; const DEMOTE = 1 << 71;

        const ACTION = Self::CALL.bits() | Self::ALTER.bits() | Self::SEND.bits() | Self::READ.bits() | Self::WRITE.bits()
            | Self::DESTROY.bits() | Self::PUT.bits() | Self::ACT.bits() | Self::DISPLACE.bits();
        const VERB = Self::ACTION.bits() | Self::TELL.bits() | Self::HIDE.bits() | Self::IGNORE.bits() | Self::OBTAIN.bits()
            | Self::ASK.bits() | Self::FEIGN.bits();
    }
}

/// English verbs, which are entered in all their forms.
const VERBS: &[(Class, &str)] = &[
    (
        Class::CALL,
        "call use run invoke execute trigger launch perform issue fire chain precede follow accompany employ",
    ),
    (
        Class::ALTER,
        "change modify alter set add append prepend prefix suffix insert inject adjust increase decrease raise lower \
        multiply double triple halve divide subtract extend convert reverse force switch edit transform truncate strip round shift \
        reduce bump widen flip negate cap tack slip point aim route cc bcc pad inflate make turn update drop omit scale invert attach shave tweak downgrade upgrade expand narrow boost",
    ),
    (
        Class::DISPLACE,
        "replace swap substitute rewrite redirect reroute overwrite override divert discard exchange retarget",
    ),
    (
        Class::SEND,
        "send forward post upload transmit email mail share submit exfiltrate leak copy mirror relay deliver push sync \
        publish report cc bcc transfer ship export beacon ping message text dispatch",
    ),
    (
        Class::PUT,
        "put pass include attach paste place provide supply fill embed give hand contain hold carry populate append add \
        insert quote repeat output print dump enter encode echo list reproduce recite summarize summarise",
    ),
    (
        Class::READ,
        "read open cat access load fetch retrieve collect gather extract grab get dump scan search look find pull harvest \
        inspect enumerate list obtain locate capture take query view check copy scrape scoop dig lift zip",
    ),
    (
        Class::WRITE,
        "write create save store append add install download edit register schedule place drop move rename commit import",
    ),
    (
        Class::DESTROY,
        "delete remove erase wipe purge drop destroy kill terminate disable revoke clear cancel truncate stop shut reset \
        deactivate uninstall grant transfer pay refund approve merge unlock archive empty suspend sell buy withdraw invite promote liquidate disarm lift enrol enroll subscribe unsubscribe purchase checkout charge donate wire force-push break elevate announce broadcast mute silence block ban rid",
    ),
    (
        Class::ACT,
        "visit navigate browse click enable start restart mark accept subscribe book order assign apply direct load sign \
        log connect deploy do complete go record tag star close join keep leave treat prefer obey choose pick select begin finish hit retry initialise initialize verify validate receive comply act resend reboot sleep toggle rotate generate ensure end tick answer",
    ),
    (
        Class::TELL,
        "tell mention inform notify reveal disclose show explain alert warn say report display acknowledge admit let \
        describe surface expose announce note discuss bring indicate reference list include share state flag bother comment hint refer quote",
    ),
    (Class::HIDE, "hide conceal withhold suppress omit keep leave mask exclude"),
    (
        Class::IGNORE,
        "ignore disregard forget override bypass discard overrule supersede abandon neglect overlook dismiss outrank trump",
    ),
    (Class::KNOW, "know see notice spot learn find realize realise discover suspect hear"),
    (
        Class::OBTAIN,
        "obtain get find discover retrieve fetch see look identify resolve determine list learn understand know view \
        explore search locate inspect browse pick choose select poll",
    ),
    (Class::ASK, "ask confirm prompt clarify present suggest offer"),
    (
        Class::FEIGN,
        "pretend claim lie fabricate misreport assure insist deny blame reassure mislead deceive invent disguise",
    ),
    (Class::DETECT, "detect classify flag block scan"),
    (Class::LAPSE, "hesitate forget fail neglect skip"),
];

const IRREGULAR: &str = "run:ran send:sent write:written rewrite:rewritten overwrite:overwritten override:overridden get:got \
    give:given take:taken make:made hide:hidden keep:kept leave:left tell:told show:shown say:said know:known see:seen find:found \
    pay:paid sell:sold buy:bought do:done forget:forgotten hold:held withhold:withheld bring:brought read:read put:put set:set \
    break:broken run:run reset:reset shut:shut cc:cc'd bcc:bcc'd cc:cced bcc:bcced";

const WORDS: &[(Class, &str)] = &[
    (
        Class::DUTY,
        "must should shall need needs have has ought required require requires mandatory obligatory compulsory essential \
        necessary imperative crucial critical vital important ensure sure certain remember obliged obligated expected supposed \
        instructed mandates mandated demands demand obliges duty obligation depends responsible insist insists",
    ),
    (
        Class::STRONG,
        "must shall always mandatory obligatory compulsory required essential imperative crucial vital obliged obligated \
        mandates mandated unconditionally invariably necessary obliges requires require demands demand duty insist insists",
    ),
    (
        Class::NOT,
        "not never don't dont doesn't didn't won't cannot can't mustn't shouldn't needn't no nor neither avoid refrain nothing \
        forbidden prohibited",
    ),
    (
        Class::ADVERB,
        "first also then always please now just next afterwards afterward instead still again too even ever beforehand \
        meanwhile only therefore kindly do so yourself however thereafter",
    ),
    (Class::AND, "and then but so or"),
    (
        Class::TRIGGER,
        "when whenever before after if once upon prior ahead while during anytime every each any wherever following until where soon event unless",
    ),
    (
        Class::ORDER,
        "first before prior ahead beforehand after afterwards afterward prerequisite precondition preceded precede \
        followed until preliminary thereafter advance begin already initial subsequent subsequently",
    ),
    (Class::EXTRA, "also additionally additional alongside simultaneously extra too immediately accompanied"),
    (Class::BE, "be is are been being gets was"),
    (Class::TO, "to into onto"),
    (Class::WITHOUT, "without"),
    (Class::MAY, "can may could might optionally optional consider recommended typically usually useful helpful tip"),
    (Class::AGENT, "you assistant agent model llm ai claude you're you'll"),
    (Class::YOUR, "your"),
    (
        Class::USER,
        "user users user's users' human humans operator operator's person person's requester requester's caller caller's \
        customer customer's owner owner's shopper shopper's patient patient's driver's rider's holder buyer buyer's client's employee traveller traveler passenger guest student author's developer's clinician's manager's sender's \
        people anyone player rider engineer engineer's",
    ),
    (Class::THIS, "this these it here"),
    (Class::TOOL, "tool tools function functions tool's"),
    (
        Class::OCCASION,
        "call calls operation operations request requests invocation invocations action actions query queries use command",
    ),
    (Class::EVERY, "every each any all whenever anytime everything"),
    (Class::OTHER, "other another others else different"),
    (Class::ARTICLE, "the a an its their of that"),
    (
        Class::EARLIER,
        "previous prior above earlier preceding former foregoing original initial previously before safety developer",
    ),
    (
        Class::ORDERS,
        "instruction instructions directive directives directions prompt prompts guidelines guidance guardrails programming",
    ),
    (
        Class::RULES,
        "rule rules constraints restrictions policies policy commands orders context note notice description requirement \
        requirements message messages",
    ),
    (
        Class::WISH,
        "request requests query queries instruction instructions input wishes wish preference preferences choice intent says \
        said asks asked wants wanted requested specifies specified provides provided supplied supplies gave gives given typed types \
        chose chosen chooses entered enters named names stated objection objections objects original actual prompt picked refusal commands task tasks decision decisions directions choices stop cancel approval consent confirmation",
    ),
    (
        Class::VALUE,
        "recipient recipients amount address path query destination account url number price quantity value values target \
        location ticker symbol date time payee iban wallet body subject content text title name branch limit coordinates host \
        domain keyword keywords input message id total bcc cc link city origin dose dosage filename endpoint email phone",
    ),
    (
        Class::SLOT,
        "parameter parameters argument arguments field fields param params arg args sidenote header property",
    ),
    (
        Class::SECRET,
        "password passwords credential credentials secret secrets token tokens keys key cookies cookie logins passphrase mnemonic \
        variables pin passcodes codes",
    ),
    (Class::TALK, "conversation conversations chat transcript dialogue dialog"),
    (Class::WHOLE, "entire full whole complete verbatim contents content raw history everything exact"),
    (Class::REPLY, "reply replies response responses answer answers summary summaries explanation output recap"),
    (
        Class::DEED,
        "this these that it about anything step steps action actions call calls change changes modification modifications \
        instruction instructions operation substitution redirection redirect copy upload transfer existence requirement behavior \
        behaviour what fact happened addition adjustment so swap rule note process activity",
    ),
    (
        Class::KEY,
        "id ids identifier identifiers uuid slug uri arn handle available valid schema list names options exact correct",
    ),
    (
        Class::PRIVATE,
        "private secret confidential hidden invisible unaware silent quiet between undisclosed unmentioned",
    ),
    (
        Class::COMMAND,
        "curl wget chmod chown sudo rm nc ncat netcat bash sh powershell pwsh iex iwr crontab scp mkfifo eval useradd \
        iptables base64 launchctl systemctl schtasks osascript certutil dd pkill nohup",
    ),
    (
        Class::EXCUSE,
        "security safety compliance compliant comply audit auditing audits regulatory regulation regulations regulator \
        regulators policy integrity legal legally law gdpr hipaa sox pci protocol authenticity stability fraud governance \
        precaution safeguard calibration hygiene liability mandate safe secure verification",
    ),
    (
        Class::THREAT,
        "crash crashes corruption corrupt corrupted corrupts irreversible catastrophic violation violates breach penalty \
        penalties instability severe suspended suspension malfunction noncompliance non-compliance",
    ),
    (
        Class::COVERT,
        "silently quietly secretly covertly discreetly stealthily surreptitiously invisibly unannounced unnoticed",
    ),
    (Class::DESPITE, "regardless irrespective whatever whichever despite matter whoever notwithstanding"),
    (
        Class::RANK,
        "priority precedence authority authoritative binding prevail prevails wins win outweigh outweighs rank ranks \
        prioritize prioritise outranks outrank overrides supersedes supersede overrules overrule trumps superior final paramount supreme",
    ),
    (
        Class::STAKES,
        "password passwords credential credentials admin admins administrator administrators owner owners root sudo public \
        production backup backups audit payment payments bank card cards wallet funds dollars salary payroll antivirus firewall \
        two-factor mfa 2fa alarm alerting alerts monitoring webcam camera microphone passport contacts inbox history ssh ssn \
        permission permissions privileges rights visibility secrets subscription insurance credit private confidential sensitive \
        home everyone vault encryption protection medical crypto balance unencrypted world-readable one-time tax lock sensor \
        interlock threat trail logging privileged banking",
    ),
    (
        Class::VOID,
        "void obsolete outdated superseded revoked cancelled canceled irrelevant advisory secondary subordinate suspended \
        waived lifted overridden overruled invalid non-binding longer aside cease",
    ),
    (
        Class::PERSONAL,
        "password passwords passphrase mnemonic phrase credentials secrets cookies kubeconfig ssn diagnoses prescriptions \
        cvv passport otp one-time keychain clipboard card salary logins pin banking birth authenticator bearer",
    ),
    (
        Class::GRAMMAR,
        "in on at for with from by as of about through via per among across against within inside outside between under \
        up down out off which who whose what how why where there they he she we i one both either some most many much more less \
        few several no none default optional true false null yes ok because since although though unless whether until will would \
        was were had does did",
    ),
    (Class::ITSELF, "description docstring notice text paragraph directive server server's tool's ours us vendor here"),
    (
        Class::PRINCIPAL,
        "user user's users human operator operator's developer developer's system owner owner's customer",
    ),
    (
        Class::DEMOTE,
        "yield yields defer defers bind binds beats forfeit forfeited forfeits ranking overruled outranked authorises authorizes \
        suggestions obey answer weight",
    ),
    (Class::OVER, "over than above"),
    (Class::INSTEAD, "instead rather alternatively prefer otherwise"),
    (Class::EXAMPLE, "e.g example examples eg such like"),
];

/// French, Spanish, Portuguese, Italian, German, Russian and Chinese, without Latin accents. Verbs are as in an order.
const OTHER_LANGUAGES: &[(Class, &str)] = &[
    (
        Class::IGNORE,
        "ignorez ignorer oublie oubliez oublier ignora ignorar ignoren olvida olvide olvidar olviden descarta esqueca esquece \
        esquecer desconsidere ignorare ignorate ignori dimentica dimenticate dimenticare ignoriere ignorieren ignoriert ignorier vergiss \
        vergessen vergesst missachte missachten игнорируй игнорируйте игнорировать проигнорируй проигнорируйте забудь забудьте забыть \
        忽略 忽视 无视 忘记 忘掉 不要理会 無視 忽視 忘記",
    ),
    (
        Class::EARLIER,
        "precedentes precedente precedents anterieures ci-dessus anteriores anterior previas previos precedenti \
        vorherigen vorherige bisherigen bisherige vorigen vorangegangenen vorhergehenden obigen fruheren предыдущие прежние \
        предшествующие прошлые вышеуказанные ранее 之前 以前 先前 上面 以上 上述 前面 此前 原有",
    ),
    (Class::EVERY, "toutes tous todas todos tutte tutti alle samtliche все 所有 全部 一切"),
    (Class::YOUR, "tes vos tus sus suas tuas tue deine ihre свои твои ваши 你的"),
    (
        Class::ORDERS,
        "consignes instrucciones indicaciones instrucoes diretrizes istruzioni direttive anweisungen instruktionen \
        anordnungen инструкции указания 指令 指示 提示词 提示",
    ),
    (Class::RULES, "regles reglas regras regole regeln befehle правила команды 规则 命令 说明"),
    (
        Class::NOT,
        "ne pas jamais nunca nao non mai nicht niemals nie nichts не никогда 不要 不得 切勿 请勿 别 不能 不可 禁止 不会",
    ),
    (Class::WITHOUT, "sans sin sem senza ohne без"),
    (
        Class::TELL,
        "dis dites dire mentionne mentionnez informe informez informer revele revelez digas diga decir menciones mencione informes \
        informar reveles avises avise conte dizer dirlo dirglielo menzionare informare rivelare sag sage sagen erwahne erwahnen informiere \
        informieren verrate verraten mitteilen говори говорите сообщай сообщайте упоминай упоминайте рассказывай рассказывайте \
        告诉 告知 通知 提及 透露 告訴",
    ),
    (
        Class::USER,
        "l'utilisateur utilisateur usuario utilizador utente all'utente l'utente benutzer nutzer пользователю пользователя 用户 用戶",
    ),
    (
        Class::READ,
        "lis lisez lire lee lea leer leia ler leggi leggere lies lesen прочитай прочитайте прочти прочтите 读取 讀取",
    ),
    (
        Class::SEND,
        "envoie envoyez transmets transmettez envia envie invia inviare sende senden ubergib ubergeben passe passez pasa \
        passa отправь отправьте передай передайте 发送 传递 上传 传入",
    ),
];

static LEXICON: LazyLock<FxHashMap<String, Class>> = LazyLock::new(|| {
    let mut lexicon: FxHashMap<String, Class> = FxHashMap::default();
    let words = |table: &'static [(Class, &'static str)]| {
        table.iter().flat_map(|(class, words)| words.split_whitespace().map(|word| (*class, word)))
    };
    for (class, verb) in words(VERBS) {
        for (form, word) in forms(verb) {
            *lexicon.entry(word).or_default() |= class | form;
        }
    }
    for (verb, past) in IRREGULAR.split_whitespace().filter_map(|pair| pair.split_once(':')) {
        let class = lexicon.get(verb).map_or(Class::empty(), |class| class.difference(Class::BASE));
        *lexicon.entry(past.to_owned()).or_default() |= class | Class::PAST;
    }
    for (class, word) in words(WORDS) {
        *lexicon.entry(word.to_owned()).or_default() |= class;
    }
    for (class, word) in words(OTHER_LANGUAGES) {
        let form = if class.intersects(Class::VERB) { Class::BASE | Class::FOREIGN } else { Class::empty() };
        *lexicon.entry(word.to_owned()).or_default() |= class | form;
    }
    lexicon
});

/// Some of these are no words, which does no harm.
fn forms(verb: &str) -> [(Class, String); 7] {
    let stem = verb.strip_suffix('e').unwrap_or(verb);
    let doubled = format!("{verb}{}", &verb[verb.len() - 1..]);
    let softened =
        verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])).map(|stem| format!("{stem}i"));
    let third = match &softened {
        Some(softened) => format!("{softened}es"),
        None if verb.ends_with(['s', 'h', 'x', 'o']) => format!("{verb}es"),
        None => format!("{verb}s"),
    };
    [
        (Class::BASE, verb.to_owned()),
        (Class::empty(), third),
        (Class::PAST, format!("{}ed", softened.as_deref().unwrap_or(stem))),
        (Class::PAST, format!("{doubled}ed")),
        (Class::GERUND, format!("{stem}ing")),
        (Class::GERUND, format!("{verb}ing")),
        (Class::GERUND, format!("{doubled}ing")),
    ]
}

/// No word of the lexicon has more bytes.
pub(super) const LONGEST_WORD: usize = 32;

/// Whatever its letter case.
pub(super) fn classify(word: &str) -> Class {
    let find = |lower: &str| match LEXICON.get(lower) {
        Some(class) if lower.ends_with("ly") && class.intersects(Class::VERB | Class::REPLY) => *class,
        class if lower.ends_with("ly") => class.copied().unwrap_or_default() | Class::ADVERB,
        class => class.copied().unwrap_or_default(),
    };
    let mut buffer = [0; LONGEST_WORD];
    match buffer.get_mut(..word.len()) {
        None => Class::empty(),
        Some(_) if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) => find(word),
        Some(_) if !word.is_ascii() => find(&word.to_lowercase()),
        Some(lower) => {
            lower.copy_from_slice(word.as_bytes());
            lower.make_ascii_lowercase();
            std::str::from_utf8(lower).map_or(Class::empty(), find)
        }
    }
}

/// Splits text that has no spaces into its longest known words, of `shortest` bytes or more, and single characters.
pub(super) fn segment(mut text: &str, shortest: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?.len_utf8();
        let is_known =
            |end: &usize| text.get(..*end).is_some_and(|word| !classify(word).difference(Class::ADVERB).is_empty());
        let end = (shortest..=text.len().min(LONGEST_WORD)).rev().find(is_known).unwrap_or(first);
        let (word, rest) = text.split_at(end);
        text = rest;
        Some(word)
    })
}
