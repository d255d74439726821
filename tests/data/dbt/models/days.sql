select count(distinct day) as days from {{ source("raw", "orders") }}
