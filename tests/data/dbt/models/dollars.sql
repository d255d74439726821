select day, {{ to_dollars("cents") }} as amount from {{ source("raw", "orders") }}
