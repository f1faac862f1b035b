version: 1
tracks:
  song: {id: 100, bpm: 120, bars: 2, sections: {intro: 0, verse: 4}}
