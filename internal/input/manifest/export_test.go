package manifest

var UsedOfCSV = usedOfCSV
