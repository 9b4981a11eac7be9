function folder = userpath()
folder = getenv('MOCK_USERPATH');
end
