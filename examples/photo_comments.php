<?php

declare(strict_types=1);

// A photo's comments are one partition, stored newest first. Each web request reads one page of it, and links to the next.

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->withPlainValues()
    ->build()
    ->connect();
$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('USE demo');
$session->execute('CREATE TABLE IF NOT EXISTS comments (
    photo uuid, posted timestamp, author text, body text, PRIMARY KEY (photo, posted, author)
) WITH CLUSTERING ORDER BY (posted DESC, author ASC)');

$photo = '3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b';
$session->executeMany('INSERT INTO comments (photo, posted, author, body) VALUES (?, ?, ?, ?)', [
    [$photo, new DateTimeImmutable('2024-06-01 09:00 UTC'), 'ann', 'Where is this?'],
    [$photo, new DateTimeImmutable('2024-06-01 09:05 UTC'), 'bo', 'On the coast, at dawn.'],
    [$photo, new DateTimeImmutable('2024-06-01 09:30 UTC'), 'cy', 'Lovely light.'],
    [$photo, new DateTimeImmutable('2024-06-01 11:00 UTC'), 'ann', 'Which lens?'],
    [$photo, new DateTimeImmutable('2024-06-01 11:20 UTC'), 'bo', '35 mm.'],
]);

// Serves one request, and returns the link to the next page. All that it knows of earlier requests is in the URL.
$serve = static function (string $url) use ($session): ?string {
    parse_str(parse_url($url, PHP_URL_QUERY), $query);
    $page = $session->execute('SELECT posted, author, body FROM comments WHERE photo = ?', [
        'arguments' => [$query['photo']],
        'page_size' => 2,
        'page_token' => $query['page'] ?? null,
    ]);
    foreach ($page as $comment) {
        echo "  {$comment['posted']->format('H:i')} {$comment['author']}: {$comment['body']}\n";
    }

    return $page->isLastPage() ? null : "/comments?photo={$query['photo']}&page={$page->nextPageToken()}";
};

for ($request = 1, $url = "/comments?photo={$photo}"; $url !== null; $request++) {
    echo "Request {$request}\n";
    $url = $serve($url);
}
