package dependencies

import _ "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
