package embedding

import "slices"

// Models differ in how alike they find unrelated texts: the cosine may be 0.1 or
// 0.8. The probes are pieces of work that have nothing to do with each other, and
// so show where that level lies for this model and this query.
var probes = slices.Concat(englishProbes, japaneseProbes, otherProbes)

var englishProbes = []string{
	"Fix the bug that draws the map's legend upside down",
	"The test failed: expected 4 chess moves but got 3",
	"Add a setting for the thermostat's night mode",
	"Refactor the font renderer and update its documentation",
	"Error: the MIDI keyboard was not recognised at start-up",
	"The build breaks when the sprite sheet is regenerated",
	"Subtitles show the wrong colour in the video player",
	"The elevator simulator returns an incorrect floor",
	"Write a blog post announcing our new hiking boots",
	"The headline of the museum's brochure was too vague",
	"Send a follow-up to the dentist about the chair upgrade",
	"The prospect objected that the tractor is too loud",
	"Summarise the evidence on coral bleaching, citing sources",
	"Assess the risks of opening a second bowling alley",
	"Lesson learned: label the paint tins before storing them",
	"Plan the seating for a wedding",
}

var japaneseProbes = []string{
	"地図の凡例が逆さまに表示されるバグを修正する",
	"テストが失敗した。将棋の手数が期待した値と違う",
	"温度調節器に夜間モードの設定を追加してください",
	"フォント描画のコードを整理し、ドキュメントを更新する",
	"起動時に電子ピアノが認識されないというエラーが出る",
	"ゲームの画像を作り直すとビルドが壊れます",
	"動画の字幕の色がおかしい",
	"エレベーターのシミュレーターが誤った階を返す",
	"新しい登山靴を紹介するブログ記事を書く",
	"博物館のパンフレットの見出しがあいまいだった",
	"歯科医院に診療椅子の買い替えについて連絡する",
	"トラクターの音がうるさいと見込み客に断られた",
	"サンゴの白化に関する研究を出典つきで要約する",
	"二つ目のボウリング場を開くリスクは何ですか",
	"教訓：ペンキの缶は名前を書いてからしまうこと",
	"結婚式の席順を決める",
}

// A model that cannot read a language finds all its texts alike, these too.
var otherProbes = []string{
	"修复地图图例上下颠倒的问题", "写一篇介绍新款登山鞋的文章",
	"지도의 범례가 거꾸로 표시되는 문제를 수정합니다", "새 등산화를 소개하는 글을 작성합니다",
	"Исправить ошибку, из-за которой легенда карты перевёрнута", "Написать статью о новых походных ботинках",
	"Corregir el error que dibuja al revés la leyenda del mapa", "Escribir un artículo sobre las nuevas botas de montaña",
}
