max_sentence_words: 25
max_sentence_characters: 60
max_passive: 25%
max_exclamations: 1
en:
  avoid:
    - game-changer
    - synergy
    - paradigm shift
    - cutting-edge
    - state-of-the-art
    - best-in-class
    - world-class
    - revolutionary
    - revolutionize
    - supercharge
    - seamless
    - delve
    - unlock the power
    - unleash
    - to the next level
    - move the needle
    - low-hanging fruit
    - think outside the box
    - look no further
    - in today's fast-paced
    - in today's digital
    - at the end of the day
    - it goes without saying
    - ever-evolving
ja:
  avoid:
    - 画期的
    - 革命的
    - 唯一無二
    - 業界最高峰
    - 他の追随を許さない
    - シナジー
    - パラダイムシフト
    - ゲームチェンジャー
    - シームレス
    - 次のレベルへ
    - 変化の激しい現代
    - 言うまでもなく
    - と言っても過言ではない
    - いかがでしたか
    - いかがでしたでしょうか
