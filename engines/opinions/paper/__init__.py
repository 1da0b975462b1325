"""The method of Sadamitsu, Norimatsu and Fukutomi: a topic-model classifier, and a query's opinion words."""
