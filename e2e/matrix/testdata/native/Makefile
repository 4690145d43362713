check: range_test
	./range_test 31

range_test: range_test.o range.o
	$(CXX) -o $@ $^
