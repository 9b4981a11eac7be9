function kind = computer()
kind = getenv('MOCK_COMPUTER');
end
