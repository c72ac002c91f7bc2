/** The names of the months, as the locales of Unix systems, Java and Windows write them. */

import { MONTH_NAMES, SHORT_MONTH_NAMES } from './calendar.js';

/**
 * For each language, January to December. A slash separates spellings, and any start of a name that includes the part
 * before its hyphen will do. Croatian's June, July and October are in `CROATIAN`.
 */
// biome-ignore format: a table
const LANGUAGES = [
  'jan-uar/jän-ner feb-ruar mär-z/mrz apr mai jun-i jul-i aug sep okt-ober nov dez-ember',
  'jan-vier fév-rier mar-s avr-il mai juin juil-let aoû-t sep-tembre oct-obre nov-embre déc-embre',
  'ene-ro feb-rero mar-zo abr-il may-o jun-io jul-io ago-sto sep-tiembre/set-iembre oct-ubre nov-iembre dic-iembre',
  'gen-naio feb-braio mar apr-ile mag-gio giu-gno lug-lio ago set-tembre ott-obre nov dic-embre',
  'jan-eiro fev-ereiro mar-ço abr mai-o jun-ho jul-ho ago set-embro out-ubro nov-embro dez-embro',
  'gen-er feb-rer mar abr mai-g jun-y jul-iol ag set-embre oct nov des-embre',
  'jan-uari feb-ruari mrt/maart/maret apr mei/maj jun jul aug-ustus/augusti/agu-stus sep okt nov des-ember',
  'tammi-kuuta helmi-kuuta maalis-kuuta huhti-kuuta touko-kuuta kesä-kuuta heinä-kuuta elo-kuuta syys-kuuta loka-kuuta marras-kuuta joulu-kuuta',
  'sty-cznia/styczeń lut-ego/luty mar-ca/marzec kwi-etnia/kwiecień maj-a cze-rwca/czerwiec lip-ca/lipiec sie-rpnia/sierpień wrz-eśnia/wrzesień paź-dziernika lis-topada gru-dnia/grudzień',
  'led-na/leden úno-ra bře-zna/březen dub-na/duben kvě-tna/květen čen/čvn/červen/června čec/čvc/července/červenec srp-na/srpen zář-í říj-na/říjen lis-topadu pro-since/prosinec',
  'sij velj ožu tra svi jūn jūl kol/avg ruj okt stu pro',
  'jan-uár feb-ruár már-cius ápr-ilis máj-us jún-ius júl-ius aug-usztus szept-ember okt-óber nov dec',
  'ian-uarie feb-ruarie mar-tie apr-ilie mai iun-ie iul-ie aug sep-tembrie oct-ombrie noi-embrie dec-embrie',
  'oca-k şub-at mar-t nis-an may-ıs haz-iran tem-muz ağu-stos eyl-ül eki-m kas-ım ara-lık',
  'jaan-uar veebr-uar märts apr mai juuni juuli aug sep okt nov dets-ember',
  'saus vas kov bal geg birž liep rugp rugs spal lapkr gruod',
  'янв-аря/январь фев-раля/февраль мар-та апр-еля/апрель май/мая июн-я/июнь июл-я/июль авг-уста сен-тября/сентябрь окт-ября/октябрь ноя-бря/ноябрь дек-абря/декабрь',
  'січ-ня лют-ого бер-езня кві-тня тра-вня чер-вня лип-ня сер-пня вер-есня жов-тня лис-топада гру-дня',
  'яну-ари/јан фев-руари/феб мар апр-ил мај юни/јун юли/јул авг сеп-тември окт-омври ное-мври/нов дек-ември/дец',
  'ιαν-ουαρίου φεβ-ρουαρίου μαρ-τίου/μάρ απρ-ιλίου μαΐ-ου/μάι ιουν-ίου/ιούν ιουλ-ίου/ιούλ αυγ-ούστου/αύγ σεπ-τεμβρίου οκτ-ωβρίου νοε-μβρίου/νοέ δεκ-εμβρίου',
  'ינו-אר פבר-ואר מרץ אפר-יל מאי יונ-י יול-י אוג-וסט ספט-מבר אוק-טובר נוב-מבר דצמ-בר',
  'ينا-ير فبر-اير مار-س أبر-يل ماي-و يون-يو يول-يو أغس-طس سبت-مبر أكت-وبر نوف-مبر ديس-مبر',
  'जन॰ फ़र॰ मार्च अप्रैल मई जून जुल॰ अग॰ सित॰ अक्तू॰ नव॰ दिस॰',
  '一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月',
];

/** These are tried first, so that most logs never need the whole table. */
const ENGLISH = SHORT_MONTH_NAMES.map((name) => name.toLowerCase());

/** Polish or Czech gives each of these names to another month. */
const CROATIAN: ReadonlyMap<string, number> = new Map(Object.entries({ lip: 6, srp: 7, lis: 10 }));
const ONLY_CROATIAN = ['sij', 'velj', 'ožu', 'tra', 'svi', 'kol', 'ruj', 'stu'];

export function croatianMonthNamed(word: string): number | undefined {
  return CROATIAN.get(word.toLowerCase()) ?? monthNamed(word);
}

/** Whether the months in the text of some timestamps are Croatian. Only Croatian has both `lip` and `srp`. */
export function isInCroatian(text: string): 'yes' | 'perhaps' | 'no' {
  const words: readonly string[] = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const has = (name: string): boolean => words.includes(name);
  if (ONLY_CROATIAN.some(has) || (has('lip') && has('srp'))) return 'yes';
  return words.some((word) => CROATIAN.has(word)) ? 'perhaps' : 'no';
}

let months: ReadonlyMap<string, number> | undefined;

/** The month, from 1, that has this name in any letter case. */
export function monthNamed(word: string): number | undefined {
  const lower = word.toLowerCase();
  const english = ENGLISH.indexOf(lower);
  if (english >= 0) return english + 1;
  months ??= listMonths();
  return months.get(lower);
}

function listMonths(): Map<string, number> {
  const all = new Map<string, number>();
  for (const [i, english] of MONTH_NAMES.entries()) {
    const names = LANGUAGES.flatMap((language) => language.split(' ')[i].split('/'));
    for (const name of [...names, english.toLowerCase(), `${i + 1}月`, `${i + 1}월`]) {
      const [stem, ending = ''] = name.split('-');
      for (let length = 0; length <= ending.length; length++) all.set(stem + ending.slice(0, length), i + 1);
    }
  }
  return all;
}
