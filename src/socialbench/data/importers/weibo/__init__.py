"""What four Weibo crawlers write: weibo-crawler, weiboSpider, weibo-search and WeiboSpider."""
