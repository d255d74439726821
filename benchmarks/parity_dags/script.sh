echo ignored
echo "{{ ds }} in $PWD"
