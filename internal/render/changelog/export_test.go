package changelog

var Describe = describe
