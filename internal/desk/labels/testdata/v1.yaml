# Labels of events, written by oodctl review.
format: 1
labels:
    - log: logs/monday.csv
      episode: "3"
      start: 12.5
      end: 14
      verdict: normal
      note: 'the sill: "door 2"'
      cause: gyro_y is higher than the commands explain
    - log: brake
      start: 0
      end: 60
      verdict: fault
