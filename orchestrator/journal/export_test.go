package journal

var Tables = tables
